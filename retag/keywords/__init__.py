"""What a keyword is, how photos and sidecars hold it, and which tag it stands for."""
