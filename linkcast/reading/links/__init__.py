"""From an edge list, a matrix or a graph to pairs of names."""
