"""What the JDK and common libraries do. Each model answers a call, or gives None."""
