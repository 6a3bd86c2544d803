"""What the shader languages share."""

from __future__ import annotations

from lanewise.compiler.shaders import lower_for_shaders
from lanewise.lang.ir import Program
from lanewise.targets.language import Language


class ShaderLanguage(Language):
    """Functions of one lane: GPUs and their emulators run lanes side by side, not a vector's components.

    With `given_zero`, a function takes its arguments as if straight from memory, and then one more:
    an int32 0 that the compiler cannot know, such as a uniform. Otherwise it works out such a zero by itself.
    With `fuses`, the driver is trusted to round a multiply-add once, so products are not split.
    """

    def __init__(self, *, given_zero: bool = False, fuses: bool = False) -> None:
        self.given_zero = given_zero
        self.fuses = fuses

    def lower(self, program: Program) -> Program:
        return lower_for_shaders(program, given_zero=self.given_zero, splits=not self.fuses)
