from tracker.analysis.sources import find_sources
from tracker.recording.rejection import reject


def test_a_drive_gives_each_kept_recording_once_in_natural_order(tmp_path):
    names = "day/w10.h5", "day/w2.H5", "day/._w2.h5", "$Recycle.Bin/S-1/w3.h5", "bad.h5", "notes.txt"
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    reject(tmp_path / "bad.h5", "Dry plate")
    sources = find_sources([tmp_path, tmp_path / "day" / "w10.h5"])
    assert [file.name for file in sources.kept] == ["w2.H5", "w10.h5"]
    assert sources.rejected == {tmp_path / "bad.h5": "Dry plate"}
