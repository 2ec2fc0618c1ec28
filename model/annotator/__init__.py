"""Annotators: text in; words, sentences, tags, trees and mentions out."""
