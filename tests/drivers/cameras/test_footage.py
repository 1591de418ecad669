import os
import subprocess
import sys

import cv2
import numpy as np
import pytest
import tifffile

from drivers.camera import EndOfFootage
from drivers.cameras.footage.camera import FootageCamera
from drivers.clock import VirtualClock
from drivers.errors import InputError
from tests.drivers.cameras.helpers import assert_images, frames_of, noise, play, write_video
from tests.shared import DATA, needs_shared

RED_GREEN_BLUE = np.repeat(255 * np.eye(3, dtype=np.uint8), 16, axis=0)[None].repeat(16, axis=0)
THEIR_GREYS = pytest.approx([76, 150, 29], abs=2)


def times_s(frames):
    return [frame.time_s for frame in frames]


def save(path, image):
    path.write_bytes(cv2.imencode(path.suffix.lower(), image)[1].tobytes())
    return path


def cut(path, share):
    data = path.read_bytes()
    path.write_bytes(data[: int(share * len(data))])


class TestTiming:
    def test_a_frame_comes_at_its_time_and_a_timeout_skips_none(self, tmp_path):
        clock = VirtualClock()
        clock.sleep(100)
        with FootageCamera(write_video(tmp_path / "a.avi", noise(3), rate=2), clock) as camera:
            assert (camera.info.frame_rate_hz, camera.info.frame_count) == (2, 3)
            assert camera.grab(0).time_s == 100
            assert (camera.grab(0.25), clock.now()) == (None, 100.25)
            assert (camera.grab(1).id, clock.now()) == (1, 100.5)
            clock.sleep(50)
            assert camera.grab(0).time_s == 101
            for _ in range(2):
                with pytest.raises(EndOfFootage):
                    camera.grab(1)

    @pytest.mark.parametrize(("name", "codec"), [("a.mkv", "ffv1"), ("a.mp4", "libx264")])
    def test_a_variable_rate_keeps_its_times_unless_fps_is_given(self, tmp_path, name, codec):
        path = write_video(tmp_path / name, noise(5), codec, times_ms=[500, 600, 650, 1500, 1600])
        assert times_s(play(path)) == pytest.approx([0, 0.1, 0.15, 1, 1.1])
        assert times_s(play(path, fps=4)) == [0, 0.25, 0.5, 0.75, 1]

    def test_times_rise_where_the_file_repeats_one(self, tmp_path):
        frames = play(write_video(tmp_path / "a.mkv", noise(4), times_ms=[0, 100, 100, 300]))
        assert times_s(frames) == pytest.approx([0, 0.1, 0.2, 0.3])

    @pytest.mark.parametrize("fps", [0, -1, float("nan"), float("inf"), 1e-300, 1e12])
    def test_an_absurd_rate_is_refused(self, tmp_path, fps):
        with pytest.raises(InputError, match="--fps"):
            FootageCamera(tmp_path, VirtualClock(), fps)


class TestVideo:
    @pytest.mark.parametrize(
        ("name", "codec", "dtype"),
        [("a.avi", "rawvideo", np.uint8), ("a.mkv", "ffv1", np.uint16), ("a.mov", "png", np.uint8)],
    )
    def test_grey_is_lossless(self, tmp_path, name, codec, dtype):
        images = noise(4, dtype, (33, 47))
        assert_images(play(write_video(tmp_path / name, images, codec)), images)

    @pytest.mark.parametrize(("codec", "pixels"), [("png", "rgb24"), ("libx264", "yuv420p")])
    def test_colour_becomes_grey(self, tmp_path, codec, pixels):
        (frame,) = play(write_video(tmp_path / "a.mov", RED_GREEN_BLUE[None], codec, pixels))
        assert list(frame.image[8, 8::16].astype(int)) == THEIR_GREYS

    @pytest.mark.parametrize("audio_s", [0, 4])
    @pytest.mark.parametrize("suffix", [".avi", ".mp4", ".mkv", ".ts"])
    def test_reordered_frames_come_in_order(self, tmp_path, suffix, audio_s):
        images = np.arange(0, 200, 10, np.uint8)[:, None, None] + noise(1) // 8
        frames = play(write_video(tmp_path / f"a{suffix}", images, "libx264", "yuv420p", audio_s=audio_s))
        assert times_s(frames) == pytest.approx(np.arange(20) / 10)
        assert [frame.image.mean() for frame in frames] == pytest.approx(images.mean(axis=(1, 2)), abs=3)

    @pytest.mark.parametrize(("name", "codec"), [("a.mkv", "ffv1"), ("a.wmv", "wmv2")])
    def test_longer_sound_is_not_taken_for_missing_frames(self, tmp_path, name, codec):
        assert len(play(write_video(tmp_path / name, noise(20), codec, "yuv420p", rate=25, audio_s=2))) == 20

    def test_a_skipped_matroska_cluster_is_an_error(self, tmp_path):
        path = write_video(tmp_path / "a.mkv", noise(40), cluster_time_limit="500")
        clusters = path.read_bytes().split(b"\x1f\x43\xb6\x75")
        clusters[2] = bytes(len(clusters[2]))
        path.write_bytes(b"\x1f\x43\xb6\x75".join(clusters))
        with pytest.raises(InputError, match="damaged"):
            play(path)

    def test_an_animated_png_is_a_video(self, tmp_path):
        path = write_video(tmp_path / "a.apng", noise(3), "apng").rename(tmp_path / "a.png")
        assert_images(play(path), noise(3))

    @pytest.mark.parametrize(("name", "codec"), [("a.h264", "libx264"), ("a.mjpeg", "mjpeg")])
    def test_a_bare_stream_needs_fps(self, tmp_path, name, codec):
        path = write_video(tmp_path / name, noise(3), codec, "yuvj420p")
        with pytest.raises(InputError, match="--fps"):
            play(path)
        assert times_s(play(path, fps=2)) == [0, 0.5, 1]

    @pytest.mark.parametrize(
        ("name", "codec", "pixels"),
        [
            ("a.avi", "mpeg4", "yuv420p"),
            ("a.avi", "mjpeg", "yuvj420p"),
            ("a.mkv", "libx264", "yuv420p"),
            ("a.mp4", "libx264", "yuv420p"),
            ("a.gif", "gif", "gray"),
        ],
    )
    def test_a_file_cut_anywhere_plays_whole_or_is_an_error(self, tmp_path, name, codec, pixels):
        whole = write_video(tmp_path / name, noise(10), codec, pixels).read_bytes()
        images = [frame.image for frame in play(tmp_path / name)]
        for size in range(0, len(whole), len(whole) // 40):
            (tmp_path / name).write_bytes(whole[:size])
            try:
                frames = play(tmp_path / name)
            except InputError:
                continue
            assert_images(frames, images)

    @pytest.mark.parametrize("name", ["a.avi", "a.mkv"])
    def test_metadata_need_not_be_utf_8(self, tmp_path, name):
        path = write_video(tmp_path / name, noise(2))
        path.write_bytes(path.read_bytes().replace(b"Lavf", "5 µm".encode("latin-1")))
        assert_images(play(path), noise(2))

    def test_the_good_frames_come_before_the_error_and_it_stays(self, tmp_path):
        path = write_video(tmp_path / "a.avi", noise(10), "rawvideo")
        path.write_bytes(path.read_bytes().partition(noise(10)[4].tobytes())[0][:-8])
        with FootageCamera(path, VirtualClock()) as camera:
            assert_images([camera.grab(1) for _ in range(4)], noise(10)[:4])
            for _ in range(2):
                with pytest.raises(InputError, match="cut short after 4 frames"):
                    camera.grab(1)

    @pytest.mark.parametrize(
        ("name", "codec"), [("a.avi", "mpeg4"), ("a.mp4", "libx264"), ("a.mkv", "mpeg4")]
    )
    def test_a_hole_in_the_middle_is_an_error(self, tmp_path, name, codec):
        data = bytearray(write_video(tmp_path / name, noise(40), codec, "yuv420p").read_bytes())
        data[len(data) // 2 : len(data) // 2 + 4096] = bytes(4096)
        (tmp_path / name).write_bytes(data)
        with pytest.raises(InputError, match="damaged"):
            play(tmp_path / name)

    @pytest.mark.parametrize("name", ["a%03d.avi", "concat:a.avi", "Würmer 線虫.AVI"])
    def test_a_name_is_only_a_name(self, tmp_path, monkeypatch, name):
        if ":" in name and os.name == "nt":
            pytest.skip("Windows has no such names")
        monkeypatch.chdir(tmp_path)
        write_video(tmp_path / "a.avi", noise(2)).rename(name)
        assert_images(play((tmp_path / name).relative_to(tmp_path)), noise(2))

    @pytest.mark.parametrize(
        ("name", "text"),
        [
            ("list.avi", "ffconcat version 1.0\nfile a.ts\n"),
            ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\na.ts\n#EXT-X-ENDLIST\n"),
            ("notes.txt", "FFmpeg can draw a text file as video.\n" * 500),
            ("empty.mp4", ""),
        ],
        ids=["concat", "playlist", "text", "empty"],
    )
    def test_text_is_not_video(self, tmp_path, name, text):
        write_video(tmp_path / "a.ts", noise(3), "libx264", "yuv420p")
        (tmp_path / name).write_text(text)
        with pytest.raises(InputError, match="not a video"):
            play(tmp_path / name, fps=1)


class TestTiff:
    @pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
    @pytest.mark.parametrize(
        "options",
        [
            *({"compression": name} for name in [None, "lzw", "zlib", "packbits", "zstd"]),
            {"byteorder": ">", "bigtiff": True, "tile": (16, 16)},
            {"byteorder": ">", "imagej": True, "truncate": True, "metadata": {"axes": "TYX"}},
            {"metadata": None},
        ],
        ids=str,
    )
    def test_grey_is_lossless(self, tmp_path, dtype, options):
        tifffile.imwrite(tmp_path / "ü.TIF", noise(5, dtype), **options)
        assert_images(play(tmp_path / "ü.TIF", fps=1), noise(5, dtype))

    @pytest.mark.parametrize("metadata", [None, {}])
    def test_pages_written_one_by_one_keep_their_order_without_thumbnails(self, tmp_path, metadata):
        images = [noise(1, shape=(8 + index % 2, 9))[0] + index for index in range(5)]
        with tifffile.TiffWriter(tmp_path / "a.tif") as tiff:
            for image in images:
                tiff.write(image, metadata=metadata)
                tiff.write(image[::2, ::2], subfiletype=1, metadata=None)
        assert_images(play(tmp_path / "a.tif", fps=1), images)

    @pytest.mark.parametrize(
        ("kind", "metadata"),
        [
            ("imagej", {"finterval": 0.25}),
            ("imagej", {"finterval": 250, "tunit": "ms"}),
            ("ome", {"TimeIncrement": 0.25}),
            ("ome", {"TimeIncrement": 250, "TimeIncrementUnit": "ms"}),
        ],
    )
    def test_a_frame_interval_is_a_rate(self, tmp_path, kind, metadata):
        tifffile.imwrite(tmp_path / "a.tif", noise(5), metadata={"axes": "TYX"} | metadata, **{kind: True})
        frames = play(tmp_path / "a.tif")
        assert times_s(frames) == [0, 0.25, 0.5, 0.75, 1]
        assert_images(frames, noise(5))

    @pytest.mark.parametrize("metadata", [{}, {"finterval": 0}, {"finterval": 1e-30}, {"fps": 7}])
    def test_a_stack_without_a_usable_interval_needs_fps(self, tmp_path, metadata):
        tifffile.imwrite(tmp_path / "a.tif", noise(5), imagej=True, metadata={"axes": "TYX"} | metadata)
        with pytest.raises(InputError, match="--fps"):
            play(tmp_path / "a.tif")

    @pytest.mark.parametrize(
        ("pixels", "options"),
        [
            (RED_GREEN_BLUE, {}),
            (RED_GREEN_BLUE, {"compression": "jpeg"}),
            (np.moveaxis(RED_GREEN_BLUE, 2, 0), {"photometric": "rgb", "planarconfig": "separate"}),
            (RED_GREEN_BLUE.argmax(2).astype(np.uint8), {"colormap": 65535 * np.eye(3, 256, dtype="u2")}),
            (
                np.array([[179, 105, 226]], np.uint8).repeat(16, 0).repeat(16, 1),
                {"photometric": "miniswhite"},
            ),
        ],
    )
    def test_colour_becomes_grey(self, tmp_path, pixels, options):
        tifffile.imwrite(tmp_path / "a.tif", pixels, **options)
        assert list(play(tmp_path / "a.tif")[0].image[8, 8::16].astype(int)) == THEIR_GREYS

    @pytest.mark.parametrize(
        ("pixels", "options", "message"),
        [
            (np.zeros((5, 8, 8), np.float32), {}, "float32"),
            (np.zeros((5, 8, 8), np.int16), {}, "int16"),
            (np.zeros((5, 2, 8, 8), np.uint8), {"imagej": True, "metadata": {"axes": "TZYX"}}, "slices"),
            (np.zeros((2, 8, 8), np.uint8), {"ome": True, "metadata": {"axes": "CYX"}}, "channels"),
            (np.zeros((8, 8, 4), np.uint8), {"photometric": "separated"}, "neither grey nor RGB"),
        ],
    )
    def test_what_is_not_a_film_is_refused(self, tmp_path, pixels, options, message):
        tifffile.imwrite(tmp_path / "a.tif", pixels, **options)
        with pytest.raises(InputError, match=message):
            play(tmp_path / "a.tif", fps=1)

    def test_an_absurd_size_is_refused_before_it_is_allocated(self, tmp_path):
        tifffile.imwrite(tmp_path / "a.tif", noise(1)[0], compression="zlib", metadata=None)
        with tifffile.TiffFile(tmp_path / "a.tif", mode="r+") as tiff:
            tiff.pages.first.tags["ImageWidth"].overwrite(2**31)
        with pytest.raises(InputError, match="megapixels"):
            play(tmp_path / "a.tif")

    @pytest.mark.parametrize(
        "options",
        [{}, {"metadata": None, "compression": "lzw"}, {"ome": True}, {"imagej": True, "truncate": True}],
        ids=str,
    )
    def test_a_file_cut_anywhere_plays_whole_or_is_an_error(self, tmp_path, options):
        path = tmp_path / "a.tif"
        tifffile.imwrite(path, noise(6, shape=(16, 16)), **{"metadata": {"axes": "TYX"}} | options)
        whole = path.read_bytes()
        for size in range(0, len(whole), 53):
            path.write_bytes(whole[:size])
            try:
                frames = play(path, fps=1)
            except InputError:
                continue
            assert_images(frames, noise(6, shape=(16, 16)))

    @pytest.mark.parametrize("page", [0, 2])
    @pytest.mark.parametrize(
        ("tag", "value"),
        [
            ("StripByteCounts", (100, 100)),
            ("StripOffsets", (0, 0)),
            ("RowsPerStrip", 8),
            ("ImageWidth", 80),
            ("Compression", 1),
            ("PhotometricInterpretation", 0),
        ],
    )
    def test_a_damaged_header_gives_an_error_and_no_wrong_frame(self, tmp_path, caplog, page, tag, value):
        path, images = tmp_path / "a.tif", noise(5)
        tifffile.imwrite(path, images, compression="lzw", rowsperstrip=24, metadata=None)
        with tifffile.TiffFile(path, mode="r+") as tiff:
            tiff.pages[page].tags[tag].overwrite(value)
        frames = []
        with pytest.raises(InputError, match="damaged"), FootageCamera(path, VirtualClock(), 1) as camera:
            frames.extend(camera.grab(9) for _ in images)
        assert_images(frames, images[: len(frames)])
        assert not caplog.records


class TestImages:
    def test_a_jpeg_may_be_padded_with_zeros_but_not_overwritten(self, tmp_path):
        save(path := tmp_path / "a.jpg", noise(1)[0])
        whole, image = path.read_bytes(), play(path)[0].image
        path.write_bytes(whole + bytes(500))
        assert_images(play(path), [image])
        path.write_bytes(whole[:-500] + bytes(500))
        with pytest.raises(InputError, match="damaged"):
            play(path)

    def test_a_folder_plays_in_natural_order_past_its_stray_files(self, tmp_path):
        folder = tmp_path / "Würmer 線虫"
        (folder / "more.png").mkdir(parents=True)
        images = [noise(1, np.uint16, (5 + index, 9))[0] for index in range(4)]
        for name, image in zip(["f1.png", "F2.PNG", "f10.png", "f10_ü.png"], images, strict=True):
            save(folder / name, image)
        for name in ["Thumbs.db", "._f1.png", ".DS_Store", "notes.txt"]:
            (folder / name).write_text("stray")
        frames = play(folder, fps=2)
        assert_images(frames, images)
        assert times_s(frames) == [0, 0.5, 1, 1.5]
        with pytest.raises(InputError, match="--fps"):
            play(folder)

    @pytest.mark.parametrize("suffix", [".png", ".bmp", ".jpg", ".tif", ".ppm"])
    def test_one_colour_image_becomes_grey_and_needs_no_rate(self, tmp_path, suffix):
        (frame,) = play(save(tmp_path / f"a{suffix}", RED_GREEN_BLUE[..., ::-1]))
        assert list(frame.image[8, 8::16].astype(int)) == THEIR_GREYS

    @pytest.mark.parametrize("share", [0, 0.7])
    @pytest.mark.parametrize("suffix", [".png", ".bmp", ".jpg", ".tif", ".pgm"])
    def test_a_damaged_image_is_named(self, tmp_path, suffix, share):
        for index, image in enumerate(noise(3)):
            save(tmp_path / f"{index}{suffix}", image)
        cut(tmp_path / f"1{suffix}", share)
        with pytest.raises(InputError, match=f"1{suffix} is damaged"):
            play(tmp_path, fps=1)

    def test_an_image_that_vanishes_is_named(self, tmp_path):
        paths = [save(tmp_path / f"{index}.png", image) for index, image in enumerate(noise(2))]
        with FootageCamera(tmp_path, VirtualClock(), 1) as camera:
            paths[1].unlink()
            camera.grab(1)
            with pytest.raises(InputError, match=r"1\.png is missing"):
                camera.grab(1)

    @pytest.mark.parametrize(
        ("name", "image", "message"),
        [("plot.jpg", noise(1)[0], "1 JPEG"), ("b.png", noise(1, np.uint16)[0], "Frame 1 .* has 16 bits")],
    )
    def test_an_image_unlike_the_rest_is_refused(self, tmp_path, name, image, message):
        save(tmp_path / "a.png", noise(1)[0])
        save(tmp_path / name, image)
        with pytest.raises(InputError, match=message):
            play(tmp_path, fps=1)

    def test_a_stack_in_a_folder_is_not_cut_to_its_first_page(self, tmp_path):
        tifffile.imwrite(tmp_path / "a.tif", noise(5))
        with pytest.raises(InputError, match="stack of 5 frames"):
            play(tmp_path, fps=1)

    def test_an_empty_or_missing_folder_is_refused(self, tmp_path):
        with pytest.raises(InputError, match="holds no images"):
            play(tmp_path, fps=1)
        with pytest.raises(InputError, match="no file or folder"):
            play(tmp_path / "absent", fps=1)


@needs_shared
@pytest.mark.parametrize(
    ("name", "fps", "count", "rate_hz"),
    [
        ("wormspy-tracking/clip.avi", None, 830, 10),
        ("wenlab-darkfield/clip.mp4", None, 514, 30),
        ("wormpose-sample", 15, 1000, 15),
    ],
)
def test_real_footage_plays_whole(name, fps, count, rate_hz):
    camera = FootageCamera(DATA / name, VirtualClock(), fps)
    assert times_s(frames_of(camera)) == pytest.approx(np.arange(count) / rate_hz)
    assert (camera.info.frame_count, camera.info.frame_rate_hz) == (count, rate_hz)


def test_importing_the_cameras_loads_no_sdk_or_decoder():
    code = (
        "import sys, drivers.cameras.footage, drivers.cameras.gentl, hardware_sim.pylon_emulator;"
        "print(*{'av', 'tifffile', 'pypylon', 'harvesters', 'genicam'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
