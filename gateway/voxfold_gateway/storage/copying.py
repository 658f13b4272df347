"""Copying one database's rows into another of the same version, whichever kind each is."""

from sqlalchemy import Connection, MetaData, Table, func, insert, literal, select

from voxfold_gateway.storage.engines import be_patient, is_postgresql

LEFT_OUT = ("alembic_version", "passes", "uploads", "segments")
"""Sessions and unfinished uploads are not worth reviving."""
BATCH = 200


def is_empty(connection: Connection) -> bool:
    return not any(connection.scalar(select(literal(1)).select_from(t).limit(1)) for t in _tables(connection).values())


def copy_rows(target: Connection, source: Connection) -> None:
    be_patient(target)
    originals = _tables(source)
    for name, table in _tables(target).items():
        rows = source.execute(select(originals[name]).execution_options(yield_per=BATCH))
        for batch in rows.mappings().partitions():
            target.execute(insert(table), [dict(row) for row in batch])
        if is_postgresql(target) and (counter := table.autoincrement_column) is not None:
            # Its sequence does not notice rows that bring their own numbers.
            target.execute(select(func.setval(func.pg_get_serial_sequence(name, counter.name), func.max(counter))))


def _tables(connection: Connection) -> dict[str, Table]:
    """As the database itself describes them, each after those that it refers to."""
    found = MetaData()
    found.reflect(connection)
    return {table.name: table for table in found.sorted_tables if table.name not in LEFT_OUT}
