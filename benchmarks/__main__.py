"""Run the named benchmarks, or all of them, and write each one's table into docs/performance.md."""

import importlib
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import psutil

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    memory_gib = psutil.virtual_memory().total / 2**30
    return f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, {memory_gib:.0f} GiB"


def section(name: str) -> str:
    module = importlib.import_module(f"benchmarks.{name}")
    title, _, method = (module.__doc__ or name).partition("\n")
    table = pd.DataFrame(module.run()).fillna("").to_markdown(index=False, disable_numparse=True)
    command = f"`python -m benchmarks {name}` on {hardware()}."
    return f"<!-- {name} -->\n## {title.rstrip('.')}\n\n{method.strip()}\n\n{table}\n\n{command}\n<!-- /{name} -->\n"


def publish(name: str) -> None:
    text = section(name)
    print(text)
    before, found, rest = PAGE.read_text().partition(f"<!-- {name} -->\n")
    PAGE.write_text(before + text + rest.partition(f"<!-- /{name} -->\n")[2] if found else f"{before}\n{text}")


def main(names: list[str]) -> None:
    if len(names) == 1:
        publish(names[0])
        return
    everything = [path.stem for path in sorted(Path(__file__).parent.glob("*.py")) if "\ndef run(" in path.read_text()]
    for name in names or everything:
        # A process each, so that none inherits another's threads, memory or environment.
        subprocess.run([sys.executable, "-m", "benchmarks", name], check=True)


if __name__ == "__main__":
    main(sys.argv[1:])
