"""Any command, as a scorer. The only place where `mutate` starts a program."""
