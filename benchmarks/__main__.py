"""Run every benchmark, or those that are named, and rewrite their tables in the docs."""

import html
import math
import os
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
PAGE = HERE.parent / "docs" / "performance.md"
CHART = HERE.parent / "docs" / "pictures" / "performance.svg"
SPEEDUP = re.compile(r"^\| ([^|]*, against [^|]*) \| ([\d.,]+)x \| ≥ ([\d.]+)", re.MULTILINE)
ROW, LABELS, DECADE = 18, 470, 110  # Pixels.


def subjects() -> list[str]:
    scripts = (path for path in HERE.glob("[a-z]*.py") if "__main__" in path.read_text("utf-8"))
    packages = [path.parent.name for path in HERE.glob("*/__main__.py")]
    return sorted([*packages, *(path.stem for path in scripts)])


def measure(subject: str) -> tuple[str, int]:
    """Run a subject in a process of its own, and return its tables and its exit status."""
    command = [sys.executable, "-m", f"benchmarks.{subject}"]
    environment = os.environ | {"PYTHONUTF8": "1"}
    done = subprocess.run(
        command, cwd=HERE.parent, env=environment, stdout=subprocess.PIPE, encoding="utf-8"
    )
    return done.stdout[max(done.stdout.find("### "), 0) :].strip(), done.returncode


def with_section(page: str, subject: str, tables: str) -> str:
    start, end = f"<!-- {subject} -->", f"<!-- end of {subject} -->"
    before, _, rest = page.partition(start)
    after = rest.partition(end)[2] or "\n"
    return f"{before.rstrip()}\n\n{start}\n{tables}\n{end}{after}"


def chart(page: str) -> str:
    """Draw each speed-up that has a target as a bar on a logarithmic axis, with a tick for that."""
    rows = [
        (name, float(got.replace(",", "")), float(goal))
        for name, got, goal in SPEEDUP.findall(page)
    ]
    height, width = ROW * (len(rows) + 2), LABELS + DECADE * 3 + 100

    def x(ratio: float) -> int:
        return round(LABELS + DECADE * math.log10(min(max(ratio, 0.25), 500) * 4))

    parts = [f'<rect width="{width}" height="{height}" fill="white"/>']
    for ratio in (1, 10, 100):
        parts.append(f'<path d="M{x(ratio)} {ROW}V{height}" stroke="#ccc"/>')
        parts.append(f'<text x="{x(ratio)}" y="13" text-anchor="middle">{ratio}x</text>')
    for index, (name, got, goal) in enumerate(rows, 1):
        y, color = index * ROW + 6, "#1b9e8a" if got >= goal else "#d9683f"
        parts += [
            f'<text x="{LABELS - 8}" y="{y + 10}" text-anchor="end">{html.escape(name)}</text>',
            f'<path d="M{LABELS} {y + 6}H{x(got)}" stroke="{color}" stroke-width="12"/>',
            f'<path d="M{x(goal)} {y - 1}v14" stroke="black" stroke-width="2"/>',
            f'<text x="{max(x(got), x(goal)) + 6}" y="{y + 10}">{got:g}x</text>',
        ]
    style = f'width="{width}" height="{height}" font-family="sans-serif" font-size="11"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {style}>', *parts, "</svg>", ""])


def main() -> int:
    chosen, missed = sys.argv[1:] or subjects(), []
    if unknown := set(chosen) - set(subjects()):
        sys.exit(f"there is no benchmark `{min(unknown)}`; choose from {', '.join(subjects())}")
    for subject in chosen:
        tables, status = measure(subject)
        print(tables, end="\n\n", flush=True)
        missed += [subject] * bool(status)
        if tables:
            PAGE.write_text(with_section(PAGE.read_text("utf-8"), subject, tables), "utf-8")
    CHART.write_text(chart(PAGE.read_text("utf-8")), "utf-8")
    print(f"Short of target: {', '.join(missed)}" if missed else "Every target holds.")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
