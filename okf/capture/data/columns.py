"""Column lineage: which columns of real tables each column of a query is made from.

sqlglot's own qualifier wants every table's columns, and a repository seldom declares them all. So names are
looked up here, in its scopes. A column that could belong to either of two unknown tables is left out.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from sqlglot import exp
from sqlglot.optimizer.scope import Scope, traverse_scope

from okf.capture.data.jinja import TEMPLATED
from okf.capture.data.sql import name_of
from okf.capture.data.warehouse import ColumnName, Load, Relation, Warehouse

_CHOOSING_ROWS = ("where", "joins", "group", "having", "qualify")
_SEEING_ALIASES = ("group", "having", "qualify")


class _Rows(NamedTuple):
    """A table or query. `others` are tables whose further, unknown columns pass through under their names.

    Each holds one table, or the several of a UNION, all of which have the column.
    """

    columns: list[tuple[str, set[ColumnName]]]
    others: list[frozenset[str]]

    def known(self, name: str) -> set[ColumnName] | None:
        return next((sources for column, sources in self.columns if column == name), None)


def trace_load(warehouse: Warehouse, relation: Relation, load: Load) -> None:
    """Note where each column that a load fills comes from, and which columns decide its rows."""
    tracer = _Tracer(warehouse, load.query)
    rows = tracer.rows(tracer.scopes[-1])
    declared = tuple(relation.columns) if load.by_position and relation.has_all_columns else ()
    names = () if rows.others else load.into or declared
    for at, (name, sources) in enumerate(rows.columns):
        if (name := names[at] if at < len(names) else name) and TEMPLATED not in name:
            relation.column(name).sources |= sources
    if len(rows.others) == 1 and not (load.by_position and declared) and not load.into:
        relation.stars.append((rows.others[0], frozenset(name for name, _ in rows.columns)))
    is_spelt_out = not rows.others and not any(TEMPLATED in name for name, _ in rows.columns)
    relation.has_all_columns |= relation.is_defined and is_spelt_out
    relation.filtered_by.update(tracer.filters())


def trace_stars(warehouse: Warehouse) -> None:
    """A column that is known only by being read, declared or described must have come through a `*`."""
    relations = warehouse.relations.values()
    todo = [(relation.name, name) for relation in relations for name in relation.columns]
    todo += sorted({name for relation in relations for name in relation.filtered_by})
    seen = set()
    for table, name in todo:
        if (table, name) not in seen:
            seen.add((table, name))
            relation = warehouse.relations[table]
            sources = relation.column(name).sources
            for others, spelt_out in relation.stars:
                sources |= {(other, name) for other in others if name not in spelt_out}
            todo += sorted(sources)


class _Tracer:
    def __init__(self, warehouse: Warehouse, query: exp.Query) -> None:
        self._warehouse = warehouse
        self.scopes = traverse_scope(query)
        self._by_query = {id(scope.expression): scope for scope in self.scopes}
        self._rows: dict[int, _Rows] = {}

    def filters(self) -> Iterator[ColumnName]:
        for scope in self.scopes:
            named = self._aliases(scope)
            yield from self._chosen_by_name_or_position(scope)
            for clause in filter(None, map(scope.expression.args.get, _CHOOSING_ROWS)):
                parts = [join.args.get("on") for join in clause] if isinstance(clause, list) else [clause]
                for part in filter(None, parts):
                    yield from self._made_from(part, named if part.key in _SEEING_ALIASES else None)

    def _aliases(self, scope: Scope) -> _Rows:
        values = scope.expression.selects if isinstance(scope.expression, exp.Select) else []
        aliases = {value.alias for value in values if isinstance(value, exp.Alias)}
        return _Rows([column for column in self.rows(scope).columns if column[0] in aliases], [])

    def _chosen_by_name_or_position(self, scope: Scope) -> Iterator[ColumnName]:
        """The columns of `JOIN … USING (id)` and of `GROUP BY 1`."""
        query = scope.expression
        if not isinstance(query, exp.Select):
            return
        for join in query.args.get("joins") or ():
            sides = [join.this.alias_or_name]
            sides += list(scope.selected_sources) if len(scope.selected_sources) == 2 else []
            for key, side in product(join.args.get("using") or (), sides):
                yield from self._look_up(scope, exp.column(key.name, side), None) or ()
        for key in query.args["group"].expressions if query.args.get("group") else ():
            if key.is_int and 0 < int(key.name or 0) <= len(query.selects):
                yield from self._made_from(query.selects[int(key.name) - 1])

    def rows(self, source: exp.Table | Scope) -> _Rows:
        if isinstance(source, exp.Table):
            relation = self._warehouse.relations.get(name_of(source))
            if not relation:
                return _Rows([], [])
            if not relation.has_all_columns:
                return _Rows([], [frozenset([relation.name])])
            return _Rows([(name, {(relation.name, name)}) for name in relation.columns], [])
        key = id(source.expression)
        if key not in self._rows:
            self._rows[key] = _Rows([], [])  # a recursive query meets itself
            found = self._of_query(self._by_query.get(key, source))
            renamed = zip(source.outer_columns, (sources for _, sources in found.columns), strict=False)
            self._rows[key] = _Rows([*renamed, *found.columns[len(source.outer_columns) :]], found.others)
        return self._rows[key]

    def _of_query(self, scope: Scope) -> _Rows:
        query = scope.expression
        if isinstance(query, exp.SetOperation):
            left, right = (self.rows(self._by_query[id(side.unnest())]) for side in (query.left, query.right))
            more = [sources for _, sources in right.columns] + [set()] * len(left.columns)
            both = [
                (name, sources | other) for (name, sources), other in zip(left.columns, more, strict=False)
            ]
            if len(left.others) == len(right.others) == 1:
                return _Rows(both, [left.others[0] | right.others[0]])
            return _Rows(both, left.others + right.others)
        if isinstance(query, exp.Lateral | exp.Unnest) and not query.find(exp.Select) and scope.parent:
            return self._unnested(scope.parent, query)
        rows = _Rows([], [])
        for value in query.selects if isinstance(query, exp.Select) else ():
            if isinstance(value, exp.Star) or (isinstance(value, exp.Column) and value.is_star):
                self._spell_out(scope, value, rows)
            else:
                named = isinstance(value, exp.Alias | exp.Column | exp.Cast)
                rows.columns.append((value.output_name if named else "", self._made_from(value, rows)))
        return rows

    def _unnested(self, scope: Scope, query: exp.Lateral | exp.Unnest) -> _Rows:
        """UNNEST, FLATTEN and explode make their columns from the array that they are given."""
        sources: set[ColumnName] = set()
        for column in query.find_all(exp.Column):
            sources |= self._look_up(scope, column, None) or set()
        return _Rows([(name, sources) for name in query.alias_column_names], [])

    def _spell_out(self, scope: Scope, value: exp.Star | exp.Column, rows: _Rows) -> None:
        star, table = (value.this, value.table) if isinstance(value, exp.Column) else (value, "")
        left_out = {column.name for column in star.args.get("except_") or ()}
        for replaced in star.args.get("replace") or ():
            left_out.add(replaced.alias)
            rows.columns.append((replaced.alias, self._made_from(replaced)))
        for alias, (_, source) in scope.selected_sources.items():
            if table in ("", alias):
                inner = self.rows(source)
                rows.columns.extend(column for column in inner.columns if column[0] not in left_out)
                rows.others.extend(inner.others)

    def _made_from(self, expression: exp.Expr, earlier: _Rows | None = None) -> set[ColumnName]:
        found: set[ColumnName] = set()
        for column in expression.find_all(exp.Column):
            scope = self._by_query.get(id(column.parent_select))
            while scope and not column.is_star and TEMPLATED not in column.name:
                if (sources := self._look_up(scope, column, earlier)) is not None:
                    found |= sources
                    break
                scope = scope.parent if scope.is_subquery else None
        return found

    def _look_up(self, scope: Scope, column: exp.Column, earlier: _Rows | None) -> set[ColumnName] | None:
        sources = [
            source for alias, (_, source) in scope.selected_sources.items() if column.table in ("", alias)
        ]
        candidates = [self.rows(source) for source in sources] + (
            [earlier] if earlier and not column.table else []
        )
        for rows in candidates:
            if (known := rows.known(column.name)) is not None:
                return known
        unsure = [rows.others for rows in candidates[: len(sources)] if rows.others]
        if len(unsure) == 1 and len(set(unsure[0])) == 1:
            return {(table, column.name) for table in unsure[0][0]}
        return set() if unsure else None
