"""Copy the bundled UCI sets from the examples in Debian's weka package, without their prose.

python scripts/bundle_datasets.py /usr/share/doc/weka/examples
"""

from pathlib import Path

import click

from agqbench.data.catalogue import CATALOGUE
from agqbench.data.generated import GENERATORS

BUNDLED = Path(__file__).parents[1] / "agqbench" / "data" / "bundled"
CREDIT = "% From the UCI Machine Learning Repository. docs/data.md credits the donors."


@click.command(help=__doc__)
@click.argument("examples", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(examples: Path) -> None:
    for name, entry in CATALOGUE.items():
        if entry.bundled and name not in GENERATORS:
            lines = (examples / f"{name}.arff").read_text(encoding="utf-8").splitlines()
            kept = [line for line in map(str.strip, lines) if line and not line.startswith("%")]
            (BUNDLED / f"{name}.arff").write_text("\n".join([CREDIT, *kept, ""]), encoding="utf-8")


if __name__ == "__main__":
    main()
