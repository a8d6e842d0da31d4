"""Lesson 06: reading alignments."""

from autograder.exercise import exercises_in
from autograder.exercises.lesson06 import adversary, importance, links

EXERCISES = exercises_in(links, importance, adversary)
