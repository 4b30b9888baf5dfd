"""One value as bytes that name their own types, for any later build."""

from tidemill.engine.core.primitives.raw import Bytes
from tidemill.engine.core.primitives.reflect import Needs
from tidemill.engine.migration.converting import Converter, Target
from tidemill.engine.migration.losses import MUTED, ROOT, Report
from tidemill.engine.serialisation.schema import VALUE_MAGIC, Schema, TypeTable, seal
from tidemill.engine.serialisation.type_queries import Info, pointee
from tidemill.engine.serialisation.values import pack
from tidemill.engine.serialisation.wire import Output, Reader, malformed


def save_value(out: Output, info: Info, value: Bytes) -> None:
    """Append a value and a description of its type."""
    start = len(out)
    type_table = TypeTable()
    type_table.number_of(info)
    type_table.put(out, VALUE_MAGIC)
    type_table.types.release()
    pack(out, info, value)
    seal(out, start)


def load_value(
    data: Bytes,
    size: int,
    info: Info,
    value: Bytes,
    report: Report,
    root: str = "",
    offers: Needs = Needs.NOTHING,
) -> bool:
    """Read a saved value over a default, making its cells in the scratch arena.

    Paths in the report start at `root`, or else at the type's name. Defaults may use the module
    variables that the caller `offers`. Return false if none of the value fits. After `Malformed`,
    `value` must not be used.
    """
    schema, source = Schema(), Reader(data, size)
    try:
        schema.read(source, VALUE_MAGIC)
        if len(schema.types) == 0:
            malformed("it holds no value")
        target = Target(info, value, ROOT, False)
        return _convert(source, schema.types.items, target, report, root, offers)
    finally:
        schema.release()


def unpack_as(data: Bytes, size: int, stored: Info, info: Info, value: Bytes) -> None:
    """Read what `pack` wrote for another type into zeros, converting it as a save would be."""
    report, target = Report(), Target(info, value, MUTED, True)
    try:
        if not _convert(Reader(data, size), stored, target, report, "", Needs.NOTHING):
            malformed("a value does not fit its type")
    finally:
        report.release()


def _convert(
    source: Reader, stored: Info, target: Target, report: Report, root: str, offers: Needs
) -> bool:
    converter = Converter(source.take(0), source.left())
    converter.decoder.thaws, converter.offers = True, offers
    try:
        converter.decoder.scanner.skip(stored)
        converter.decoder.scanner.finish(0)
        path = converter.losses.within(target.path, pointee(stored)[0].name)
        fitted = converter.take(stored, Target(target.info, target.place, path, target.fresh))
        converter.fill()
        for index in range(len(converter.late)):
            converter.write_late(index)
        converter.finish(report, root)
        return fitted
    finally:
        converter.release()
