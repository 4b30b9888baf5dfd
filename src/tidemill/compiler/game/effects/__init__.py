"""What each function reads, writes and does, and what each kind of code may."""
