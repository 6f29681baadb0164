"""Random launches on real kernels, with other page sizes, narrow addresses and large pages."""

from tests.jvm.differential import LiveTest, named_cases, recorder_of
from tests.jvm.guests import GUESTS, RELEASES, GuestDice, GuestRecorder, guest_jvm, record_in_guest


class GuestLaunches(LiveTest):
    dice, recorder = GuestDice, GuestRecorder

    def test_plan_check_and_explain_agree_with_the_jvm(self) -> None:
        cases = named_cases([guest_jvm(guest, release) for guest in GUESTS.values() for release in RELEASES], count=270)
        for guest in GUESTS.values():
            own = [(vm, name) for vm, name in cases if vm.label.endswith(f"-{guest.name}")]
            launches = [(recorder_of(GuestRecorder, vm), name, GuestDice(name, vm, False).launch()) for vm, name in own]
            record_in_guest(guest, launches)
        self.compare_drawn(cases, "check-jvm ONLY=guests", modest=False)
