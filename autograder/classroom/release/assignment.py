"""This is one lesson of one class, ready to grade: what has points, and the hidden cases."""

import ast
import hashlib
import itertools
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from nbformat import NotebookNode
from nbgrader import utils

from attention_course import __version__
from attention_course.errors import CourseError
from autograder.catalog import Lesson
from autograder.classroom.course.folder import Classroom
from autograder.classroom.release.earlier_editions import (
    QUIZ,
    KeptEdition,
    edition_folders,
    past_of,
)
from autograder.classroom.release.edition import (
    grade_id,
    is_scored,
    is_test,
    make_edition,
    short_name,
)
from autograder.classroom.release.handout import support_files
from autograder.classroom.release.outline import Outline, is_given
from autograder.classroom.release.private_exercises import private_files
from autograder.engine import stored_examples
from autograder.engine.comparison import all_right, is_right
from autograder.engine.outcome import FINAL, Outcome, Values
from autograder.engine.reference_outputs import solution_outputs, stored_outputs
from autograder.engine.runner import run_cases
from autograder.exercise import Case, Exercise
from autograder.notebooks.answer_code import needed
from autograder.notebooks.statements import Statement, statements_in, syntax_error
from autograder.quiz.questions import Question
from autograder.sources import rewritten
from autograder.specification import Specification, Step

HIDDEN_SEEDS = 2
_MOST_DRAWS = 20
_OUR_CHECKS = tuple(f"autograder.check{kind}(" for kind in ("", "_examples", "_form", "_key"))


@dataclass(frozen=True)
class Trial:
    """These are cases of one exercise. `request` tells a student's process how to make them."""

    request: dict[str, Any]
    expected: list[Values]  # stays in this process, unless the cases are the visible ones
    edges: list[str]  # for each case, what it tries if it is an edge case, and otherwise ""

    @classmethod
    def of(
        cls, exercise: Exercise, cases: list[Case], expected: list[Values], **request: Any
    ) -> "Trial":
        edges = [case.about if exercise.is_edge(case) else "" for case in cases]
        if isinstance(exercise, Specification) and exercise.trains:
            request["trains"] = True
        return cls(request, expected, edges)

    def is_passed_by(self, outcomes: list[Outcome]) -> bool:
        """A case that did not run is a case that failed."""
        return len(outcomes) == len(self.expected) and all_right(outcomes, self.expected)

    def failed_edges(self, outcomes: list[Outcome]) -> list[str] | None:
        """Name the edge cases that failed, or return None if anything else is wrong too."""
        if len(outcomes) != len(self.expected) or any(o.problem in FINAL for o in outcomes):
            return None
        cases = zip(self.edges, outcomes, self.expected, strict=True)
        failed = [edge for edge, outcome, expected in cases if not is_right(outcome, expected)]
        return failed if all(failed) and not all(self.edges) else None


@dataclass(frozen=True)
class ExercisePart:
    exercise: Exercise
    visible: Trial
    hidden: Trial
    known: list[tuple[str, str, list[Outcome]]]  # a private exercise's mistakes, and what they do
    seeds: list[int]  # of the hidden cases


@dataclass(frozen=True)
class Script:
    """An ordinary nbgrader test has the instructor's code, and uses some names of the student's."""

    statements: list[Statement]
    asks_for: set[str]


@dataclass(frozen=True)
class Item:
    """This is a cell with points. One that has no part to run is marked by hand."""

    id: str
    name: str
    points: float
    exercise: ExercisePart | None = None
    question: Question | None = None
    visible: Script | None = None
    hidden: Script | None = None
    by_hand: bool = False
    share: float = 0  # of the points, for an exercise's answer that fails only edge cases

    @property
    def steps(self) -> Sequence[Step]:
        """These are the steps that each earn marks, if the item has any."""
        exercise = self.exercise and self.exercise.exercise
        by_steps = isinstance(exercise, Specification) and not (self.visible or self.hidden)
        return exercise.steps if by_steps else ()  # type: ignore[union-attr]

    def may_earn_share(self, visible: list[Outcome]) -> bool:
        """Say whether an answer that failed visible cases is still worth its hidden round."""
        if self.steps:
            return any(not outcome.problem for outcome in visible)
        return bool(self.share and self.exercise and self.exercise.visible.failed_edges(visible))


def fingerprint(classroom: Classroom, lesson: Lesson) -> str:
    """Hash everything of the class's that could change an automatic mark."""
    classroom.require(lesson)
    files = [classroom.source_notebook(lesson), classroom.quiz_file(lesson)]
    files += [*private_files(classroom, lesson), *support_files(classroom, lesson).values()]
    editions = edition_folders(classroom, lesson)
    files += [folder / QUIZ for folder in editions[1:]]  # the newest only follows the class's own
    options = classroom.options
    parts = [
        __version__,
        classroom.derive("fingerprint").hex(),
        options.points.get(lesson.name, {}),
        options.leave_out.get(lesson.name, []),
        options.partial_credit,
        [folder.name for folder in editions],
        asdict(options.limits) | {"archive_mb": None},
        [[f.name, hashlib.sha256(f.read_bytes()).hexdigest()] for f in files if f.exists()],
    ]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


class Assignment:
    def __init__(self, classroom: Classroom, lesson: Lesson) -> None:
        self.classroom = classroom
        self.lesson = lesson
        self.fingerprint = fingerprint(classroom, lesson)
        self.edition = make_edition(classroom, lesson)
        self.outline = Outline(self.edition)
        self.support = support_files(classroom, lesson)
        self.course_exercises = {exercise.name: exercise for exercise in lesson.exercises}
        self.items = [self._item(cell) for cell in self.edition.master.cells if is_scored(cell)]
        kept = [KeptEdition.read(folder) for folder in edition_folders(classroom, lesson)]
        self.pasts = {
            item.id: past_of(self.edition, kept, item.id, self.answer_cell(item))
            for item in self.items
        }

    def _item(self, cell: NotebookNode) -> Item:
        basics = grade_id(cell), short_name(cell), float(cell.metadata.nbgrader.points)
        if not is_test(cell):
            return Item(*basics, by_hand=True)
        if problem := syntax_error(cell.source):
            raise self._error(cell, f"does not run. {problem}")
        ours = set(map(_checked_name, statements_in(cell.source))) - {""}
        if len(ours) > 1:
            raise self._error(cell, "checks more than one answer. Give each a cell of its own.")
        name = min(ours, default="")
        question = self.edition.questions.get(name)
        part = self._exercise_part(cell, name) if name and not question else None
        visible = self._script(self.edition.handout, grade_id(cell))
        whole = self._script(self.edition.master, grade_id(cell))
        shown = next(c for c in self.edition.handout.cells if grade_id(c) == grade_id(cell))
        hidden = whole if shown.source != cell.source else None
        # An instructor's own assertions in the cell are not known to be edge cases.
        share = 0 if visible or hidden else self.classroom.options.partial_credit
        return Item(*basics, part, question, visible, hidden, share=share)

    def answer_cell(self, item: Item) -> str:
        """Return the grade_id of the answer cell that an item is about, or ""."""
        if item.by_hand or item.name in self.outline.answers:
            return item.id if item.by_hand else item.name
        asked = {n for script in (item.visible, item.hidden) if script for n in script.asks_for}
        cells = [name for name, defined in self.outline.defines.items() if defined & asked]
        return cells[-1] if cells else ""

    def _error(self, cell: NotebookNode, text: str) -> CourseError:
        path = self.classroom.source_notebook(self.lesson)
        return CourseError(f"{path}: the test {grade_id(cell)} {text}")

    def _script(self, notebook: NotebookNode, test_id: str) -> Script | None:
        """Return the test cell, less our own check, and the master's code that it needs."""
        program: list[Statement] = []
        for cell in notebook.cells:
            found = statements_in(cell.source) if cell.cell_type == "code" else ()
            found = tuple(statement for statement in found if not _checked_name(statement))
            if grade_id(cell) == test_id:
                break
            if utils.is_solution(cell) and found:
                program += self.outline.imports[grade_id(cell)]
            elif is_given(cell):
                program += found
        if not found:
            return None
        roots = range(len(program), len(program) + len(found))
        program += found
        statements = needed(program, roots, len(program), self.outline.wanted)
        asks_for = {name for s in statements for name in s.reads} & self.outline.wanted
        return Script(statements, asks_for)

    def _exercise_part(self, cell: NotebookNode, name: str) -> ExercisePart:
        if private := self.edition.private.get(name):
            exercise: Exercise = private.exercise
            cases = exercise.draw_cases()
            visible = Trial.of(exercise, cases, private.results(cases), examples=private.examples())
            known = [
                (mistake.name, mistake.message, private.outcomes(cases, version))
                for mistake in exercise.mistakes
                for version in mistake.versions
            ]
            seeds = list(itertools.islice(self._seeds(name), HIDDEN_SEEDS))
            cases = exercise.draw_cases(seeds)
            expected = private.results(cases)
            blanks = [dict.fromkeys(expected[0])]  # the names of the results, and no values
            described = stored_examples.describe(self.lesson.name, cases, blanks)  # type: ignore[arg-type]
            hidden = Trial.of(exercise, cases, expected, examples=described)
            return ExercisePart(exercise, visible, hidden, known, seeds)
        if name not in self.course_exercises:
            raise self._error(cell, f"checks {name}, which this lesson does not have.")
        exercise = self.course_exercises[name]
        visible = Trial.of(exercise, exercise.draw_cases(), stored_outputs(exercise))
        cases = exercise.draw_cases(seeds := self._fair_seeds(exercise))
        hidden = Trial.of(exercise, cases, solution_outputs(exercise, cases), seeds=seeds)
        return ExercisePart(exercise, visible, hidden, [], seeds)

    def _seeds(self, name: str) -> Iterator[int]:
        for draw in range(_MOST_DRAWS):
            yield int.from_bytes(self.classroom.derive("cases", name, str(draw))[:4])

    def _fair_seeds(self, exercise: Exercise) -> list[int]:
        fair = (seed for seed in self._seeds(exercise.name) if _is_fair(exercise, seed))
        seeds = list(itertools.islice(fair, HIDDEN_SEEDS))
        if len(seeds) < HIDDEN_SEEDS:
            raise CourseError(
                f"Cannot draw hidden cases for {exercise.name}: reinstall the course."
            )
        return seeds


def _is_fair(exercise: Exercise, seed: int) -> bool:
    """Random inputs can hold a near tie, on which right answers differ. Such a draw is not used."""
    if isinstance(exercise, Specification):
        return True  # its steps compare no values
    try:
        expected = solution_outputs(exercise, exercise.draw_cases([seed]))
    except CourseError:
        return False
    for rewrite in exercise.other_answers:
        answer = rewritten(exercise.solution, rewrite)
        outcomes = run_cases(exercise, answer, exercise.draw_cases([seed]))
        if not all_right(outcomes, expected):
            return False
    return True


def _checked_name(statement: Statement) -> str:
    """Return the exercise or question, if the statement is a call of one of our checks."""
    if statement.shape.startswith(_OUR_CHECKS):
        match ast.parse(statement.shape).body[0]:
            case ast.Expr(ast.Call(args=[ast.Constant(str(name)), *_])):
                return name
    return ""
