"""What certainly raises between the launch of a server and its first listing."""
