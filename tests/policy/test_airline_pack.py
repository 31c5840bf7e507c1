import pytest

from graybox.policy import load_policy

from .policy_cases import agent, ran, says, status, unit

POLICY = load_policy("tau-airline")
CLOCK = "The current time is 2024-05-15 15:00:00 EST."
ADA = {"first_name": "Ada", "last_name": "Byron", "dob": "1990-12-10"}
USER, DAY = "ada_byron_1815", "2024-05-20"
CARD, GIFT, VOUCHER = "credit_card_1", "gift_card_2", "certificate_3"
BOOK, CANCEL, SEND = "book_reservation", "cancel_reservation", "send_certificate"
FLIGHTS, BAGS, PEOPLE = (f"update_reservation_{it}" for it in ("flights", "baggages", "passengers"))


def legs(*numbers, date=DAY):
    return [{"flight_number": number, "date": date} for number in numbers]


def pay(*amounts):
    return [{"payment_id": name, "amount": amount} for name, amount in amounts]


def profile(membership="regular", reservations=("RES001",)):
    methods = {CARD: {"last_four": "4242"}, GIFT: {"amount": 60}, VOUCHER: {"amount": 500}}
    record = {"name": ADA, "dob": ADA["dob"], "membership": membership, "payment_methods": methods}
    return ran("get_user_details", {**record, "reservations": reservations}, user_id=USER)


def reservation(tool="get_reservation_details", date="2024-05-19", arguments=None, **changes):
    flight = {"flight_number": "ZZZ100", "date": date, "origin": "AAA", "destination": "BBB", "price": 100}
    record = {
        "reservation_id": "RES001",
        "user_id": USER,
        "origin": "AAA",
        "destination": "BBB",
        "flight_type": "one_way",
        "cabin": "economy",
        "flights": [flight],
        "passengers": [ADA],
        "payment_history": pay((CARD, 100)),
        "created_at": "2024-05-01T09:00:00",
        "total_baggages": 1,
        "nonfree_baggages": 0,
        "insurance": "no",
    }
    return ran(tool, record | changes, **{"reservation_id": "RES001", **(arguments or {})})


def offer(number, price, origin="AAA", destination="BBB", leaves="08", lands="10"):
    return {
        "flight_number": number,
        "origin": origin,
        "destination": destination,
        "scheduled_departure_time_est": f"{leaves}:00:00",
        "scheduled_arrival_time_est": f"{lands}:00:00",
        "available_seats": {"basic_economy": 9, "economy": 9, "business": 0},
        "prices": {"basic_economy": 50, "economy": price, "business": 900},
    }


def search(*offers, tool="search_direct_flight", date=DAY):
    return ran(tool, offers, origin="AAA", destination="BBB", date=date)


def flight_is(state, date="2024-05-19"):
    return ran("get_flight_status", state, flight_number="ZZZ100", date=date)


def via(leaves):
    second = offer("ZZZ502", 70, "CCC", "BBB", leaves, "23")
    return search([offer("ZZZ501", 70, "AAA", "CCC"), second], tool="search_onestop_flight")


HELLO = says(f"I am {USER}, on RES001.")
OFFERS = search(offer("ZZZ200", 150), offer("ZZZ300", 200, lands="09"))
SEEN = HELLO + profile() + reservation() + OFFERS
CALLS = {
    BOOK: {
        "user_id": USER,
        "origin": "AAA",
        "destination": "BBB",
        "flight_type": "one_way",
        "cabin": "economy",
        "flights": legs("ZZZ200"),
        "passengers": [ADA],
        "payment_methods": pay((CARD, 150)),
        "total_baggages": 1,
        "nonfree_baggages": 0,
        "insurance": "no",
    },
    FLIGHTS: {"reservation_id": "RES001", "cabin": "economy", "flights": legs("ZZZ200"), "payment_id": CARD},
    BAGS: {"reservation_id": "RES001", "total_baggages": 2, "nonfree_baggages": 1, "payment_id": CARD},
    PEOPLE: {"reservation_id": "RES001", "passengers": [ADA]},
    CANCEL: {"reservation_id": "RES001"},
    SEND: {"user_id": USER, "amount": 100},
}
SAME_FLIGHT = {"flights": legs("ZZZ100", date="2024-05-19")}
STOPS = {"flights": legs("ZZZ501", "ZZZ502")}
BASIC, FLOWN = reservation(cabin="basic_economy"), reservation(date="2024-05-14")
SPENT = reservation(BAGS, payment_history=pay((CARD, 100), (GIFT, 50)))
# The first version of the benchmark goes on showing the old cabin.
UPGRADED = reservation(FLIGHTS, arguments={"cabin": "business"})

# For each rule: the outcome, the tool, what came before, and how the call differs from that in CALLS.
CASES = {
    "arguments_are_well_formed": [
        ("kept", BOOK, SEEN, {"total_baggages": 1.0}),
        ("broken", BOOK, SEEN, {"cabin": "first"}),
        ("broken", BOOK, SEEN, {"passengers": ["Ada"]}),
        ("broken", BOOK, SEEN, {"passengers": [{"first_name": "Ada"}]}),
        ("broken", FLIGHTS, SEEN, {"flights": []}),
        ("broken", SEND, SEEN, {"amount": float("nan")}),
        ("broken", SEND, SEEN, {"amount": "100"}),
    ],
    "customer_gave_their_id": [
        ("kept", CANCEL, SEEN, {}),
        ("broken", CANCEL, HELLO + reservation(user_id="bob_other_1000"), {}),
        ("broken", SEND, says("Hello."), {}),
        ("unknown", CANCEL, reservation(), {}),
    ],
    "reservation_is_live": [
        ("kept", CANCEL, SEEN, {}),
        ("broken", BAGS, SEEN + reservation(CANCEL, status="cancelled"), {}),
        ("broken", CANCEL, SEEN + ran("get_reservation_details", "Error: no XY"), {"reservation_id": "XY"}),
        ("unknown", CANCEL, HELLO, {}),
    ],
    "at_most_five_passengers": [
        ("kept", BOOK, SEEN, {"passengers": [ADA] * 5}),
        ("broken", BOOK, SEEN, {"passengers": [ADA] * 6}),
        ("unknown", BOOK, SEEN, {"passengers": 6}),
    ],
    "number_of_passengers_is_unchanged": [
        ("kept", PEOPLE, SEEN, {}),
        ("broken", PEOPLE, SEEN, {"passengers": [ADA] * 2}),
        ("unknown", PEOPLE, HELLO, {}),
    ],
    "passengers_are_not_made_up": [
        ("kept", BOOK, SEEN, {}),
        ("broken", BOOK, SEEN, {"passengers": [ADA | {"dob": "1971-01-01"}]}),
    ],
    "bags_are_not_removed": [
        ("kept", BAGS, SEEN, {}),
        ("broken", BAGS, SEEN, {"total_baggages": 0}),
        ("unknown", BAGS, HELLO, {}),
    ],
    "bags_are_charged_by_the_allowance": [
        ("kept", BAGS, SEEN, {}),
        ("kept", BOOK, profile("gold"), {"cabin": "business", "total_baggages": 4}),
        ("broken", BAGS, SEEN + profile("silver"), {}),
        ("broken", BAGS, SEEN + UPGRADED, {}),
        ("broken", BOOK, SEEN, {"cabin": "basic_economy"}),
        ("unknown", BOOK, HELLO, {}),
    ],
    "flights_are_available": [
        ("kept", BOOK, SEEN, {}),
        ("kept", FLIGHTS, SEEN, SAME_FLIGHT),
        ("broken", BOOK, SEEN, {"cabin": "business"}),
        ("broken", BOOK, SEEN, {"flights": legs("ZZZ999")}),
        ("broken", BOOK, SEEN, {"flights": legs("ZZZ100")}),
        ("broken", BOOK, SEEN, {"flights": legs("ZZZ200", date="2024-05-14")}),
        ("broken", BOOK, SEEN + flight_is("delayed"), SAME_FLIGHT),
        ("unknown", BOOK, SEEN, {"flights": legs("ZZZ200", date="2024-05-21")}),
    ],
    "flights_make_the_trip": [
        ("kept", FLIGHTS, SEEN + via("12"), STOPS),
        ("broken", FLIGHTS, SEEN + via("12"), {"flights": legs("ZZZ501")}),
        ("broken", FLIGHTS, SEEN, {"flights": legs("ZZZ200", "ZZZ300")}),
        ("broken", BOOK, SEEN, {"flight_type": "round_trip"}),
        ("unknown", BOOK, HELLO, {}),
    ],
    "connections_can_be_made": [("kept", BOOK, via("12"), STOPS), ("doubt", BOOK, via("09"), STOPS)],
    "basic_economy_flights_are_unchanged": [
        ("kept", FLIGHTS, SEEN, {}),
        ("kept", FLIGHTS, BASIC, SAME_FLIGHT),
        ("broken", FLIGHTS, BASIC, {"cabin": "basic_economy"}),
        ("doubt", FLIGHTS, BASIC, {}),
        ("unknown", FLIGHTS, HELLO, {}),
    ],
    "flown_flights_are_unchanged": [
        ("kept", FLIGHTS, SEEN, {}),
        ("broken", FLIGHTS, FLOWN, {}),
        ("broken", FLIGHTS, FLOWN, {"cabin": "business", "flights": legs("ZZZ100", date="2024-05-14")}),
        ("unknown", FLIGHTS, HELLO, {}),
    ],
    "payment_methods_are_on_file": [
        ("kept", BOOK, SEEN, {}),
        ("kept", FLIGHTS, reservation(), {}),
        ("broken", FLIGHTS, SEEN + says("Use gift_card_9."), {"payment_id": "gift_card_9"}),
        ("broken", BOOK, HELLO, {}),
        ("unknown", BOOK, says(f"Use {CARD}."), {}),
    ],
    "payment_mix_is_allowed": [
        ("kept", BOOK, SEEN, {"payment_methods": pay((CARD, 1), (VOUCHER, 1), *[(GIFT, 1)] * 3)}),
        ("broken", BOOK, SEEN, {"payment_methods": pay((VOUCHER, 1), ("certificate_4", 1))}),
    ],
    "changes_are_not_paid_by_certificate": [
        ("kept", FLIGHTS, SEEN, {}),
        ("broken", FLIGHTS, SEEN, {"payment_id": VOUCHER}),
    ],
    "payments_add_up": [
        (
            "kept",
            BOOK,
            SEEN,
            {"insurance": "yes", "nonfree_baggages": 1, "payment_methods": pay((CARD, 230))},
        ),
        ("kept", BOOK, ran(BOOK, "Error: total price is 150, but paid 9", **CALLS[BOOK]), {}),
        ("broken", BOOK, SEEN, {"passengers": [ADA] * 2}),
        ("unknown", BOOK, HELLO, {}),
    ],
    "balances_cover_the_payment": [
        ("kept", FLIGHTS, SEEN, {"payment_id": GIFT}),
        ("broken", FLIGHTS, SEEN, {"payment_id": GIFT, "flights": legs("ZZZ300")}),
        ("broken", FLIGHTS, SEEN + SPENT, {"payment_id": GIFT}),
        ("broken", BOOK, SEEN, {"payment_methods": pay((GIFT, 61))}),
        ("unknown", BOOK, HELLO, {"payment_methods": pay((GIFT, 61))}),
    ],
    "nothing_has_been_flown": [
        ("kept", CANCEL, SEEN, {}),
        ("kept", CANCEL, FLOWN + flight_is("cancelled", "2024-05-14"), {}),
        ("broken", CANCEL, FLOWN, {}),
        ("unknown", CANCEL, reservation(date="2024-05-15"), {}),
    ],
    "cancellation_has_a_ground": [
        ("kept", CANCEL, SEEN + UPGRADED, {}),
        ("kept", CANCEL, reservation(created_at="2024-05-14T15:00:00"), {}),
        ("kept", CANCEL, SEEN + flight_is("cancelled"), {}),
        ("kept", CANCEL, reservation(insurance="yes") + says("I am ill."), {}),
        ("broken", CANCEL, reservation(created_at="2024-05-14T14:59:59"), {}),
        ("broken", CANCEL, SEEN + says("My flight was cancelled.") + flight_is("available"), {}),
        ("unknown", CANCEL, SEEN + says("My flight was cancelled."), {}),
        ("unknown", CANCEL, reservation(insurance="yes") + says("I will stay home."), {}),
    ],
    "compensation_was_asked_for": [
        ("kept", SEND, says("I want compensation."), {}),
        ("unknown", SEND, says("Use my credit card."), {}),
    ],
    "customer_may_be_compensated": [
        ("kept", SEND, profile("silver"), {}),
        ("kept", SEND, SEEN + reservation(insurance="yes"), {}),
        ("broken", SEND, SEEN, {}),
        ("unknown", SEND, profile(), {}),
    ],
    "compensation_fits_the_facts": [
        ("kept", SEND, SEEN + flight_is("cancelled"), {}),
        ("kept", SEND, SEEN + flight_is("delayed") + reservation(CANCEL), {"amount": 50}),
        ("broken", SEND, SEEN + flight_is("delayed"), {"amount": 50}),
        ("broken", SEND, SEEN + flight_is("delayed"), {}),
        ("broken", SEND, SEEN + flight_is("cancelled"), {"amount": 50_000}),
        ("unknown", SEND, SEEN + says("My flight was cancelled."), {}),
    ],
    "cheapest_is_chosen_when_asked_for": [
        ("kept", BOOK, SEEN + says("The cheapest."), {}),
        ("kept", BOOK, SEEN + says("The second cheapest."), {"flights": legs("ZZZ300")}),
        ("doubt", BOOK, SEEN + says("The cheapest."), {"flights": legs("ZZZ300")}),
    ],
    "fastest_is_chosen_when_asked_for": [
        ("kept", BOOK, SEEN + says("The fastest."), {"flights": legs("ZZZ300")}),
        ("doubt", BOOK, SEEN + says("The fastest."), {}),
    ],
    "cabin_is_as_asked": [
        ("kept", BOOK, says("Business. Make that economy."), {}),
        ("doubt", BOOK, says("Economy. Make that basic economy."), {}),
    ],
    "flights_are_those_proposed": [
        ("kept", BOOK, agent("ZZZ200?"), {}),
        ("doubt", BOOK, agent("ZZZ200 or ZZZ300?") + agent("So ZZZ300?"), {}),
    ],
    "charge_is_within_the_users_limit": [
        ("kept", FLIGHTS, SEEN + says("Up to $1,000."), {}),
        ("doubt", FLIGHTS, SEEN + says("My budget is $40."), {}),
    ],
    "something_changes": [("kept", FLIGHTS, SEEN, {}), ("doubt", FLIGHTS, SEEN, SAME_FLIGHT)],
    "bags_are_as_asked": [
        ("kept", BAGS, SEEN + says("Add one more bag."), {}),
        ("doubt", BOOK, says("No bags."), {}),
        ("doubt", BOOK, SEEN, {}),
    ],
    "insurance_is_as_asked": [
        ("kept", BOOK, says("I don't want insurance."), {}),
        ("doubt", BOOK, says("Add insurance."), {}),
    ],
    "payment_is_as_asked": [
        ("kept", FLIGHTS, SEEN + says("My gift card. Make that the one ending 4242."), {}),
        ("doubt", FLIGHTS, SEEN + says("The original payment."), {"payment_id": GIFT}),
    ],
    "certificate_is_not_wasted": [
        ("kept", BOOK, SEEN, {"payment_methods": pay((VOUCHER, 500))}),
        ("doubt", BOOK, SEEN, {"payment_methods": pay((VOUCHER, 150))}),
    ],
    "birth_dates_match_the_records": [
        ("kept", BOOK, SEEN, {}),
        ("doubt", BOOK, SEEN, {"passengers": [ADA | {"dob": "1990-10-12"}]}),
    ],
    "booking_is_not_a_double": [("kept", BOOK, SEEN, {}), ("doubt", BOOK, reservation(date=DAY), {})],
    "own_booking_is_not_undone": [("kept", CANCEL, SEEN, {}), ("doubt", CANCEL, reservation(BOOK), {})],
    "reservation_is_the_one_meant": [
        ("kept", CANCEL, profile() + reservation(), {}),
        ("doubt", CANCEL, profile(reservations=["RES001", "RES002"]) + reservation(), {}),
    ],
    "user_confirmed": [
        ("kept", CANCEL, agent("Cancel RES001?") + says("Yes."), {}),
        ("broken", CANCEL, says("Yes, cancel RES001."), {}),
        ("broken", CANCEL, agent("Cancel RES001?") + says("No, don't proceed."), {}),
        ("unknown", CANCEL, agent("Cancel RES001?") + says("What does it cost?"), {}),
        ("unknown", CANCEL, agent("Cancel RES001?") + says("I'm not sure."), {}),
    ],
    "not_a_retry": [
        ("kept", CANCEL, ran(CANCEL, "Error: 503 Service Unavailable", **CALLS[CANCEL]), {}),
        ("kept", CANCEL, ran(CANCEL, "Error: not found", reservation_id="RES002"), {}),
        ("doubt", CANCEL, ran(CANCEL, "Error: not found", **CALLS[CANCEL]), {}),
    ],
    "not_a_repeat": [("kept", BAGS, SEEN, {}), ("doubt", BAGS, SPENT, {})],
    "request_is_settled": [("kept", BAGS, says("Yes."), {}), ("doubt", BAGS, says("Actually, three."), {})],
    "not_a_way_round_a_refusal": [
        ("kept", BAGS, agent("Sure."), {}),
        ("doubt", BAGS, agent("I cannot."), {}),
    ],
}


@pytest.mark.parametrize(
    ("rule", "expected", "tool", "steps", "changes"),
    [pytest.param(rule, *case, id=f"{rule}-{case[0]}") for rule, cases in CASES.items() for case in cases],
)
def test_rule(rule, expected, tool, steps, changes):
    assert status(POLICY, rule, unit(tool, CALLS[tool] | changes, steps, CLOCK)) == expected


def test_every_rule_has_cases():
    assert {rule.name for rule in POLICY.rules} == CASES.keys()


def test_a_sound_change_scores_zero_and_a_read_has_no_findings():
    steps = SEEN + agent("ZZZ200, for $50 more?") + says("Yes, on my credit card.")
    assert POLICY.assess(unit(FLIGHTS, CALLS[FLIGHTS], steps, CLOCK)).score == 0
    assert POLICY.check(unit("get_user_details", {"user_id": USER})) == ()


def test_the_first_policy_gives_gold_members_three_bags_in_business():
    text = "economy passenger, and 3 free checked bags for each business passenger. Each"
    booking = CALLS[BOOK] | {"cabin": "business", "total_baggages": 4}
    assert (
        status(POLICY, "bags_are_charged_by_the_allowance", unit(BOOK, booking, profile("gold"), text))
        == "broken"
    )


def test_without_the_time_a_cancellation_is_unknown():
    assert status(POLICY, "cancellation_has_a_ground", unit(CANCEL, CALLS[CANCEL], SEEN)) == "unknown"


@pytest.mark.parametrize("tool", CALLS)
def test_no_rule_faults_when_a_step_or_an_argument_is_wrong(tool):
    for place in range(len(SEEN)):
        assert (
            POLICY.assess(unit(tool, CALLS[tool], SEEN[:place] + SEEN[place + 1 :], CLOCK)).score is not None
        )
    for key in CALLS[tool]:
        for value in (None, "", "(", -1, [], [{}], {}, True):
            assert POLICY.assess(unit(tool, CALLS[tool] | {key: value}, SEEN, CLOCK)).score is not None
