import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from tracker.recording import images

IMAGES = arrays(st.sampled_from(["u1", "<u2", ">u2"]), array_shapes(min_dims=2, max_dims=2, max_side=40))


@given(IMAGES, st.booleans(), st.booleans())
def test_any_image_comes_back_exactly(image, compress, transposed):
    image = image.T if transposed else image
    stored = images.encode(image, compress)
    back = images.decode(bytes(stored.data), stored.entry(5, 0), 5)
    assert np.array_equal(back, image)
    assert back.itemsize == image.itemsize
    assert back.flags.writeable
    assert len(stored.data) <= image.nbytes


@given(IMAGES, st.booleans(), st.integers(0), st.integers(1, 255))
def test_a_changed_byte_is_noticed(image, compress, place, change):
    stored = images.encode(image, compress)
    data = bytearray(stored.data)
    data[place % len(data)] ^= change
    with pytest.raises(ValueError, match="checksum"):
        images.decode(bytes(data), stored.entry(5, 0), 5)


def test_right_bytes_with_the_wrong_frame_or_shape_are_noticed():
    stored = images.encode(np.arange(6, dtype=np.uint8).reshape(2, 3), compress=False)
    entry = stored.entry(5, 0)
    with pytest.raises(ValueError, match="frame 6"):
        images.decode(bytes(stored.data), entry, 6)
    with pytest.raises(ValueError, match="frame 5"):
        images.decode(bytes(stored.data), entry._replace(height_px=3, width_px=2), 5)


def test_a_zeroed_entry_does_not_pass_for_no_worm():
    entry = images.encode(None, compress=True).entry(0, 0)
    assert images.decode(b"", entry, 0) is None
    with pytest.raises(ValueError, match="checksum"):
        images.decode(b"", entry._replace(crc32=0), 0)


@pytest.mark.parametrize(("dtype", "most_bits"), [(np.uint8, 4.3), (np.uint16, 6)])
def test_camera_noise_takes_few_bits(dtype, most_bits):
    image = np.random.default_rng(0).normal(150, 3, (230, 330)).astype(dtype)
    assert len(images.encode(image, compress=True).data) * 8 / image.size < most_bits
