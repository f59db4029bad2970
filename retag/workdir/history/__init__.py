"""What the owner decided. Unlike the artifacts, it cannot be made again."""
