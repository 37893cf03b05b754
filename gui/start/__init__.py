"""What is asked before the work begins: opening the store, and the first start's questions."""
