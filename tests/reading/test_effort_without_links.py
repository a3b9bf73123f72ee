"""A node that was looked at and showed nothing, and the misspellings that look like one."""

import pytest

from linkcast import InputError
from tests.fieldwork.seasons import Job, sheet

HOSTS = ["Salix alba", "Betula nana", "Quercus robur", "Pinus mugo", "Acer rubrum", "Ulmus minor"]
SEEN = [(host, f"wasp {k + step}", 1 + step, f"s{k}") for k, host in enumerate(HOSTS) for step in range(3)]
REARED = [(host, f"s{k}", 10) for k, host in enumerate(HOSTS)]


def edges(header=("host", "parasitoid")):
    return sheet(*SEEN, header=(*header, "count", "sample"))


def effort(*rows, heading="host", samples=True):
    if samples:
        return sheet(*rows, header=(heading, "sample", "effort"))
    return sheet(*((name, amount) for name, _, amount in rows), header=(heading, "effort"))


def efforts(network, end):
    return {name: spent for name, spent in zip(network.names, network.effort(end), strict=True) if spent}


def said(readback):
    return " ".join(each.message for each in readback.warnings if each.code == "nodes_without_links")


@pytest.mark.parametrize("samples", [True, False])
@pytest.mark.parametrize(
    ("header", "heading", "end"),
    [
        (("host", "parasitoid"), "host", "source"),
        (("host", "parasitoid"), "species", "source"),
        (("target", "source"), "species", "target"),
    ],
)
def test_it_is_a_node_on_the_side_of_its_column(header, heading, end, samples):
    more = [("Fagus sylvatica", "s8", 4), ("fagus sylvatica", "s9", 3), ("Fagus sylvatica", "s10", 1)]
    job = Job(edges(header), effort=effort(*REARED, *more, heading=heading, samples=samples))
    network = job.network
    side = network.sources if end == "source" else network.targets
    assert [network.names[k] for k in side] == sorted([*HOSTS, "Fagus sylvatica"])
    assert efforts(network, end) == dict.fromkeys(HOSTS, 10) | {"Fagus sylvatica": 8}
    assert (network.size, len(network.links), network.sample_count) == (15, 18, 9 if samples else 6)
    assert "with no link: 'Fagus sylvatica'." in said(job.reading.readback)


def test_a_consumer_with_empty_stomachs_is_a_node():
    job = Job(effort=sheet(("s3", 9), ("s4", 9), ("pike", 2), header=("consumer", "effort")))
    assert efforts(job.network, "target") == {"s3": 9, "s4": 9, "pike": 2}


def test_it_keeps_its_traits():
    traits = [{"species": name, "height": k + 0.5} for k, name in enumerate([*HOSTS, "Fagus sylvatica"])]
    network = Job(edges(), traits, effort=effort(*REARED, ("Fagus sylvatica", "s8", 4))).network
    assert network.traits[0].values[network.names.index("Fagus sylvatica")] == 6.5


def test_a_name_like_one_that_has_its_own_effort_is_kept_and_questioned():
    job = Job(edges(), effort=effort(*REARED, ("Salix albo", "s8", 4)))
    assert "Is 'Salix albo' meant to be 'Salix alba'?" in said(job.reading.readback)


@pytest.mark.parametrize(
    ("table", "fields", "says"),
    [
        (effort(("Salix albo", "", 5), *REARED[1:], samples=False), {}, "row 2.*meant to be 'Salix alba'"),
        (effort(("White willow", "s0", 5), *REARED[1:]), {}, "row 2.*'Salix alba' has links but no effort"),
        (
            effort(*REARED[1:], ("Salix alba", "s7", 5), ("Salix albo", "S0", 5)),
            {},
            "row 8.*'Salix alba' has links but no effort",
        ),
        (effort(*((f"H{k}", "", 5) for k in range(6)), samples=False), {}, "0 of the 6 names"),
        (effort(*REARED, ("none", "s8", 5)), {}, "row 8.*means no node"),
        (effort(*REARED), {"where": ["sample!=s0"]}, "'Salix alba'.*where left out"),
        (
            effort(*REARED, ("wasp 1", "", 5), ("Fagus", "", 5), heading="species", samples=False),
            {},
            "row 9.*both sides",
        ),
    ],
)
def test_a_name_that_may_be_no_further_node_is_refused(table, fields, says):
    with pytest.raises(InputError, match=says):
        Job(edges(), effort=table, **fields)


def test_listing_it_in_traits_settles_a_doubt():
    traits = [{"node": name} for name in [*HOSTS, "Salix albo"]]
    job = Job(edges(), traits, effort=effort(("Salix albo", "", 5), *REARED[1:], samples=False))
    assert efforts(job.network, "source")["Salix albo"] == 5


def test_a_later_season_may_bring_one():
    job = Job(edges(), effort=effort(*REARED))
    later = sheet(
        ("Salix alba", "wasp 0", 2, "t1"),
        ("Salix alba", "wasp 5", 1, "t1"),
        header=("host", "parasitoid", "count", "sample"),
    )
    spent = effort(("Salix alba", "t1", 6), ("Fagus sylvatica", "t2", 4))
    after = efforts(job.after(later, effort=spent).network, "source")
    assert after == dict.fromkeys(HOSTS, 10) | {"Salix alba": 16, "Fagus sylvatica": 4}
    report = job.verify(later, effort=spent)
    assert (report.unknown_nodes, report.new_links, report.searched_pairs) == (("Fagus sylvatica",), 1, 5)
