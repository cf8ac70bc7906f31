"""Parquet files."""

from json import JSONDecodeError
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from agqbench.data.raw import RawTable, check_size
from agqbench.data.readers.layout import require_distinct
from agqbench.support import limits
from agqbench.support.errors import AgqbenchError


def read_parquet(path: Path) -> RawTable:
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(path) as file:
            about = file.metadata
            check_size(about.num_rows, about.num_columns)
            size = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
            limits.check(size, limits.FILE_BYTES, "bytes unpacked", "Use a sample of the rows.")
            table = file.read()
        table.validate(full=True)
        index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    except (pa.ArrowException, UnicodeError, JSONDecodeError) as error:
        raise AgqbenchError(f"this is not a readable parquet file: {error}") from None
    require_distinct(table.column_names)
    # pandas stores its index last, where it would be taken for the target.
    table = table.select(sorted(table.column_names, key=lambda name: name not in index))
    cells = table.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)
    return RawTable(cells, np.arange(1, len(cells) + 1), "row")
