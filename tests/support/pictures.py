"""Snapshots as SVG files that can be opened and looked at."""

from pathlib import Path

from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode


class Svg(SingleFileSnapshotExtension):
    file_extension = "svg"
    _write_mode = WriteMode.TEXT


class Screenshot(Svg):
    @classmethod
    def dirname(cls, *, test_location):
        return str(Path(__file__).parents[2] / "screenshots")

    @classmethod
    def get_snapshot_name(cls, *, test_location, index=0):
        return index
