"""The usual causes of the faults that people keep meeting."""

import re

NO_CAMERA = "No camera was found"
LOST_FRAMES = "incomplete frames"
SLOW_FRAMES = "too few frames"
SILENT_STAGE = "no readable answer"
UNTRIED_SMC1N = "This driver has not met a physical SMC-1N. Run with --save-exchange, and report the file."

# For each kind of device: what a symptom looks like, and the advice.
CAMERA = {
    SLOW_FRAMES: "Shorten the exposure, narrow roi_px, or lower frame_rate_hz.",
    "sends no frames": "The camera may be waiting for a trigger, or a firewall may be dropping its stream.",
}
GENICAM = CAMERA | {
    NO_CAMERA: "A GigE camera must be on this computer's subnet, and be let through its firewall.",
    LOST_FRAMES: "GigE: match the packet size to the network card, add an inter-packet delay, and enlarge "
    "the socket buffer. USB: use a USB 3 port and no hub, and on Linux raise usbfs_memory_mb from 16.",
    "in use|exclusively|access.?denied": "Close the maker's viewer. After a crash, replug the camera.",
    "removed": "The link was lost. Replug the camera; sometimes nothing else helps.",
    "not exist|cannot be set on": "Not every camera has every feature. Leave that key out of [camera].",
    "out of range|roi_px": "Offset plus size must fit the sensor, in steps that the camera allows.",
}
PYLON = {NO_CAMERA: "On Linux, a USB camera needs the udev rules that Basler's pylon installer adds."}
GENTL = {
    NO_CAMERA: "Use the producer of the camera's own maker, and leave the .cti file in its folder.",
    "UnicodeDecodeError|codec can't decode": "Hikrobot's producer is known to fail like this. Try another.",
}
SERIAL = {
    "permission denied": "On Linux, join the dialout group and log in again.",
    # Windows words its refusal in its own language.
    r"PermissionError\(|access is denied|exclusively lock|busy": "Another program holds the port. Close it.",
}
SMC1N = {
    SILENT_STAGE: "Try a null-modem cable, and check that the chain's last unit is wired back.",
    rf"{SILENT_STAGE}|refused \d|different answers": UNTRIED_SMC1N,
}
ZABER = {SILENT_STAGE: "Zaber Launcher can switch devices to ASCII, and give each an address of its own."}
GRBL = {SILENT_STAGE: "Some boards stay in reset while DTR is on, and others need it on. Try dtr both ways."}

BY_DRIVER = {
    "pylon": (PYLON, GENICAM),
    "gentl": (GENTL, GENICAM),
    "micromanager": (CAMERA,),
    "smc1n": (SERIAL, SMC1N),
    "zaber": (SERIAL, ZABER),
    "grbl": (SERIAL, GRBL),
}


def usual_causes(driver: str, symptom: str) -> tuple[str, ...]:
    return tuple(
        advice
        for causes in BY_DRIVER.get(driver, ())
        for pattern, advice in causes.items()
        if re.search(pattern, symptom, re.IGNORECASE)
    )
