"""Works out the values that declarations are given."""
