"""Verdicts as JSON, with a hash of what was checked, so that a changed kernel is known to need checking."""

from __future__ import annotations

import json
import math
from pathlib import Path
from typing import Any

from lanewise import runtimes
from lanewise.accuracy.checks import Verdict
from lanewise.accuracy.subjects import Subject
from lanewise.compiler.fingerprints import fingerprint
from lanewise.lang.types import Type
from lanewise.targets.identifiers import identifier
from lanewise.writing import write_whole


def fingerprint_of(subject: Subject, type_: Type) -> str:
    return fingerprint(subject.kernel.definition.program(type_.working))


def record_of(verdict: Verdict) -> dict[str, Any]:
    check = verdict.check
    return {
        "function": str(check.subject),
        "dtype": check.type.label,
        "backend": check.backend,
        # Every CPU gives the same bits.
        "device": "" if check.backend == "cpu" else runtimes.load(check.backend).describe(),
        "fingerprint": fingerprint_of(check.subject, check.type),
        "inputs": verdict.findings.count,
        "exhaustive": check.is_sweep,
        "worst_ulp": math.ceil(verdict.worst * 10**4) / 10**4 if math.isfinite(verdict.worst) else None,
        "at": [repr(x) for x in verdict.at],
        "bound_ulp": round(check.bound, 4) if math.isfinite(check.bound) else None,
        "other_bits_than_cpu": verdict.findings.other_bits,
        "passed": verdict.passed,
    }


def _key(record: dict[str, Any]) -> tuple[str, ...]:
    return record["backend"], record["device"], record["function"], record["dtype"]


def _path(folder: Path, name: str) -> Path:
    return folder / f"{identifier(name)}.jsonl"


def read_records(folder: Path, name: str) -> list[dict[str, Any]]:
    path = _path(folder, name)
    return list(map(json.loads, path.read_text(encoding="utf-8").splitlines())) if path.exists() else []


def store(folder: Path, name: str, record: dict[str, Any]) -> None:
    """A function's file has a line for each derivative, type and device. A smaller check leaves a larger one."""
    records = {_key(each): each for each in read_records(folder, name)}
    old = records.get(_key(record))
    if old and old["fingerprint"] == record["fingerprint"] and old["inputs"] > record["inputs"] and record["passed"]:
        return
    records[_key(record)] = record
    folder.mkdir(parents=True, exist_ok=True)
    lines = "".join(json.dumps(records[key]) + "\n" for key in sorted(records))
    write_whole(_path(folder, name), lines)
