"""Which run fills which tables of docs/replication.md."""

from scripts.reference import paper_2009, paper_2010

BLOCKS = {
    "uci-2009": paper_2009.main_run,
    "controls-2009": paper_2009.controls,
    "synthetic": paper_2009.synthetic,
    "uci-2010": paper_2010.main_run,
    "controls-2010": paper_2010.controls,
}
