"""The guard sees that an answer ends, and that it does not hand its work to ready-made code.

Both are done with a trace function, which works on every system and in any thread. This stops
accidents and shortcuts. It is no sandbox, and cannot interrupt one endless call into C.
"""

import dis
import os
import sys
import sysconfig
import time
from collections.abc import Callable, Collection
from functools import cache, lru_cache
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

import attention_course
from autograder.engine.broken_check import our_own_work
from autograder.sources import COPY_PREFIX, solutions_in

# Lines are counted first, because their number does not depend on the machine. The clocks are for
# a loop whose every line is slow, or which sleeps. All three limits are for one case.
MOST_LINES = 30_000
LINES_A_CALL = 10  # what a call of an earlier exercise counts for
MOST_CPU_SECONDS = 3.0
MOST_SECONDS = 30.0

_LIBRARY = f"{Path(attention_course.__file__).parent}{os.sep}"
_INSTALLED = (
    *(f"{sysconfig.get_path(name)}{os.sep}" for name in ("stdlib", "purelib", "platlib")),
    _LIBRARY,
    f"{Path(__file__).parents[1]}{os.sep}",
)


@cache
def is_installed(filename: str) -> bool:
    """Say whether a file belongs to Python, to a package or to the course."""
    return filename.startswith(_INSTALLED) or "site-packages" in filename


@lru_cache(1000)
def _jumps_to_itself(code: CodeType) -> bool:
    """`while True: pass` on one line is such a jump. It starts no new line, so none is reported."""
    return any(i.opcode in dis.hasjrel and i.argval == i.offset for i in dis.get_instructions(code))


class Stop(BaseException):
    """This is thrown into the learner's code.

    It is no Exception, so `except Exception` lets it pass.
    """

    def __init__(self, guard: "Guard") -> None:
        super().__init__()
        self.guard = guard

    def __del__(self) -> None:
        # Python switches tracing off when a trace function raises. If a bare `except:` has
        # swallowed this Stop, it is freed as that block ends: switch tracing on again there.
        self.guard.rearm(sys._getframe().f_back)


class _Allowance:
    """This is time that is used up line by line.

    One line uses a tenth at most, so neither a first import nor a machine that stalls can use it
    all up.
    """

    def __init__(self, clock: Callable[[], float], seconds: float) -> None:
        self._clock, self._left, self._most = clock, seconds, seconds / 10
        self._then = clock()

    def is_spent(self) -> bool:
        then, self._then = self._then, self._clock()
        self._left -= min(self._then - then, self._most)
        return self._left < 0


class Guard:
    """After this `with` block, `endless_at`, `shortcut` or `routine` says what went wrong.

    namespaces: the globals of the learner's code.
    allowed: the exercises whose course copies it may call.
    ruled_out: names of library routines that it may not call.
    patience: what the three limits are multiplied by.
    """

    def __init__(
        self,
        namespaces: Collection[dict[str, Any]],
        allowed: Collection[str],
        ruled_out: Collection[str] = (),
        patience: int = 1,
    ) -> None:
        self._namespaces = {id(namespace) for namespace in namespaces}
        self._allowed, self._ruled_out = allowed, ruled_out
        self._patience = patience
        self._active = False
        self.lines = 0
        self.endless_at: tuple[str, int] | None = None
        self.shortcut = ""  # the course's solution that was called
        self.routine = ""  # the ruled-out routine that was called

    def __enter__(self) -> "Guard":
        self._trace_before, self._profile_before = sys.gettrace(), sys.getprofile()
        with our_own_work():
            self._work = _Allowance(time.thread_time, self._patience * MOST_CPU_SECONDS)
            self._wait = _Allowance(time.monotonic, self._patience * MOST_SECONDS)
        self._active = True
        if self._watches_c_calls:
            sys.setprofile(self._on_c_call)
        sys.settrace(self._on_call)
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> bool:
        self._active = False
        sys.settrace(self._trace_before)
        if self._watches_c_calls:
            sys.setprofile(None)
        return kind is Stop

    @property
    def _watches_c_calls(self) -> bool:
        """A profiler that is already running keeps its place: it could not be put back."""
        return bool(self._ruled_out) and self._profile_before is None

    def is_overdue(self) -> bool:
        most_lines = self._patience * MOST_LINES
        return self.lines > most_lines or self._work.is_spent() or self._wait.is_spent()

    def is_learners(self, frame: FrameType) -> bool:
        if id(frame.f_globals) in self._namespaces:
            return True
        filename = frame.f_code.co_filename
        # "<" starts the names of frozen modules, generated methods and the course's copies.
        return not (filename.startswith("<") or is_installed(filename))

    def rearm(self, frame: FrameType | None) -> None:
        if self._active:
            while frame is not None and frame.f_code.co_filename != __file__:
                if self.is_learners(frame):
                    frame.f_trace = self._on_line
                frame = frame.f_back
            sys.settrace(self._on_call)

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        filename = frame.f_code.co_filename
        if filename.startswith((COPY_PREFIX, _LIBRARY)):
            name = frame.f_code.co_qualname.partition(".")[0]
            if filename.startswith(COPY_PREFIX):
                forbidden = name not in self._allowed
                self.lines += LINES_A_CALL
            else:
                forbidden = name in solutions_in(filename)
            if forbidden and not self.shortcut:
                self.shortcut = name
        elif self.is_learners(frame):
            frame.f_trace_opcodes = _jumps_to_itself(frame.f_code)
            return self._on_line
        elif frame.f_code.co_name in self._ruled_out:
            self.routine = frame.f_code.co_name
        return None

    def _on_c_call(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "c_call" and function.__name__ in self._ruled_out:
            self.routine = function.__name__

    def _on_line(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event in ("line", "opcode") and self._active:
            self.lines += 1
            if self.is_overdue():
                self.endless_at = self.endless_at or (frame.f_code.co_filename, frame.f_lineno)
                raise Stop(self)
        return self._on_line
