"""How much people may store. A full quota refuses new writes, and nothing is ever deleted to make room."""
