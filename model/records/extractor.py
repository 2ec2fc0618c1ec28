"""The whole records step for one ontology: find each concept's values, and group them."""

from collections.abc import Mapping
from operator import itemgetter

from model.records.evidence import Evidence
from model.records.facts import stated_values
from model.records.finder import ValueFinder
from model.records.instances import Instance, concept_instances, judged, settle_disputes
from model.records.relevance import Relevance
from model.records.rules import Rules
from model.records.tree import LogicalTree
from model.records.values import ValuesByConcept
from model.tagger.tagging import load_tagger
from schemas.document import standard_type
from schemas.ontology import Concept, Ontology


class Extractor:
    def __init__(
        self,
        concepts: Mapping[str, Concept],
        relevance: Relevance,
        finder: ValueFinder | None = None,
    ) -> None:
        self._concepts, self._relevance, self._finder = concepts, relevance, finder
        self._needs_tagger = Ontology(concepts=dict(concepts)).needs_tagger
        learned = finder.concepts.labels if finder else []
        self._rules = {name: Rules(concepts[name], is_learned=name in learned) for name in concepts}

    def extract(self, tree: LogicalTree, evidence: Evidence) -> list[Instance]:
        learned = self._finder.find(tree) if self._finder else {}
        tagged = load_tagger().tag(tree) if self._needs_tagger else []
        by_concept = {
            name: rules.find(tree, evidence.entities, tagged, learned.get(name, []))
            for name, rules in self._rules.items()
        }
        instances = []
        for name, values in self._innermost(tree, by_concept).items():
            concept = self._concepts[name]
            types = map(standard_type, concept.properties[concept.key].entity)
            found = {value[:2] for value in values if value.property == concept.key}
            spans = (span for type_ in types for span in evidence.entities.get(type_, ()))
            names = [evidence.arguments[s] for s in spans if s in found and s in evidence.arguments]
            stated = stated_values(concept, evidence.facts, names)
            instances += concept_instances(name, concept, values, stated, tree, self._relevance)
        settle_disputes(instances, self._concepts, tree)
        return list(judged(instances, self._concepts, are_given=False))

    def _innermost(self, tree: LogicalTree, found: ValuesByConcept) -> ValuesByConcept:
        """An employee's name is under its department too, but is not the department's."""
        depths = {
            (name, value): self._rules[name].depth(tree, value)
            for name, values in found.items()
            for value in (values if self._concepts[name].under else ())
        }
        deepest = {
            value[:2]: depth for (_, value), depth in sorted(depths.items(), key=itemgetter(1))
        }
        return {
            name: [v for v in values if depths.get((name, v)) in (None, deepest.get(v[:2]))]
            for name, values in found.items()
        }

    def group(self, tree: LogicalTree, given: ValuesByConcept) -> list[Instance]:
        """Every given value is in the result, in a record or not."""
        instances = [
            instance
            for name, concept in self._concepts.items()
            for values in [sorted(set(given.get(name, [])))]
            for instance in concept_instances(name, concept, values, {}, tree, self._relevance)
        ]
        return list(judged(instances, self._concepts, are_given=True))
