"""Lesson 05: long sentences."""

from autograder.exercise import exercises_in
from autograder.exercises.lesson05 import batched, measuring, windows

EXERCISES = exercises_in(measuring, windows, batched)
