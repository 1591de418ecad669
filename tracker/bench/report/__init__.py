"""From a folder of recordings to a report, in a process that never holds up a recording."""
