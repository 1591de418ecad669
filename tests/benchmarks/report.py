"""How every benchmark prints a figure beside its target."""


def report(what, measured, target, met):
    print(f"{'met   ' if met else 'MISSED'} {what}: {measured} (target {target})", flush=True)


def report_figure(what, measured):
    """For one that has no target."""
    print(f"       {what}: {measured}", flush=True)
