"""What is particular to one kind of project. The core imports none of it."""
