from prometheus_client import generate_latest
from prometheus_client.parser import text_string_to_metric_families


def scrape(registry, name, *labels):
    """A metric as Prometheus reads it: its values by the values of `labels`, which must be all that it has."""
    families = text_string_to_metric_families(generate_latest(registry).decode())
    samples = [sample for family in families for sample in family.samples if sample.name == name]
    assert all(set(sample.labels) == set(labels) for sample in samples)
    values = {tuple(sample.labels[label] for label in labels): sample.value for sample in samples}
    assert len(values) == len(samples)
    return values
