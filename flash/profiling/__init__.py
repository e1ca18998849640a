"""Where the cycles go: zones, functions and the stack, with reports and budgets."""
