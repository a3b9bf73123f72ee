"""Similarity matrices, trees and pair traits, matched to the nodes by name."""
