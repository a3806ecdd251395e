"""Reading and writing tables. `load.py` lists the steps from a file to a Study."""
