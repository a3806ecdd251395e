"""What time a sample was taken, from its clock genes."""
