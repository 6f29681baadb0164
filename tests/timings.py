"""Only remap's timings differ between two runs of one command."""

import re


def without_timings(output):
    return re.sub(rb'"seconds":{.*?}|KLASSPLAN_SECONDS_.*|Time in ms:.*(\n {13}.*)*', b"", output)
