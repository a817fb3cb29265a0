"""What javac certainly refuses, as far as that can be known without checking types."""
