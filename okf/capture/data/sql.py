"""Reading SQL scripts a statement at a time, so that one which cannot be parsed costs no other."""

import logging
import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from sqlglot import Dialect, exp
from sqlglot.errors import ParseError, SqlglotError, TokenError
from sqlglot.optimizer.scope import traverse_scope
from sqlglot.tokenizer_core import Token, TokenType

from okf.capture.data.warehouse import Load, Relation, Warehouse
from okf.capture.harvest import Harvest
from okf.capture.inputs import Inputs
from okf.errors import InputError

MAX_SQL_BYTES = 8 * 1024 * 1024

_BATCH_END = re.compile(r"^(?:[ \t]*GO|/)[ \t]*$", re.MULTILINE | re.IGNORECASE)
_DUMPED_ROWS = re.compile(r"^COPY .* FROM stdin;\n(?s:.*?)(?:^\\\.$|\Z)", re.MULTILINE)
_DEFINITION = re.compile(r"(?:OR\s+\w+\s+)?(?:(?!FOR\b|AS\b)\w+\s+){0,3}(?:TABLE|VIEW)\b", re.IGNORECASE)
_WITH_DATA = re.compile(r"\bWITH (?:NO )?DATA(?=\s*(?:;|\Z))", re.IGNORECASE)
_WRITES = (TokenType.CREATE, TokenType.INSERT, TokenType.MERGE)
_MAX_RETRIES = 4


def checked_dialect(name: str) -> str:
    logging.getLogger("sqlglot").setLevel(logging.ERROR)  # it warns of every statement that it passes over
    try:
        Dialect.get_or_raise(name.lower())
    except ValueError as error:
        raise InputError("unknown-dialect", str(error)) from None
    return name.lower()


def read_scripts(inputs: Inputs, harvest: Harvest, warehouse: Warehouse, paths: Iterable[str]) -> None:
    for path in paths:
        if path.lower().endswith(".sql"):
            with harvest.reading(path, SqlglotError):
                _read_script(warehouse, path, _plain(inputs.text(path, MAX_SQL_BYTES)))


def _plain(script: str) -> str:
    """Without what only a database's own client understands. Lines keep their numbers."""
    script = _DUMPED_ROWS.sub(lambda rows: "\n" * rows[0].count("\n"), script)
    return _WITH_DATA.sub("", _BATCH_END.sub(";", script))


def _tokens(dialect: Dialect, text: str) -> tuple[list[Token], list[int]]:
    """Those of the statements before an unclosed quote or comment, and the line where they stop."""
    tokenizer = dialect.tokenizer()
    try:
        return tokenizer.tokenize(text), []
    except TokenError:  # its message quotes the script, which may hold a secret
        tokens = list(tokenizer.tokens)
        line = tokens[-1].line if tokens else 1
        while tokens and tokens[-1].token_type != TokenType.SEMICOLON:
            tokens.pop()
        return tokens, [line]


def _read_script(warehouse: Warehouse, path: str, text: str) -> None:
    dialect = Dialect.get_or_raise(warehouse.dialect)
    readable, failures = _tokens(dialect, text)
    for is_end, group in groupby(readable, lambda token: token.token_type == TokenType.SEMICOLON):
        tokens = list(group)
        try:
            if not is_end and (statement := _statement(dialect, tokens, text)):
                _record(warehouse, path, statement)
        except SqlglotError:
            failures.append(tokens[0].line)
    if failures:
        more = f" and {len(failures) - 1} more" * (len(failures) > 1)
        hint = f"as {warehouse.dialect}" if warehouse.dialect else "(--dialect may help)"
        raise ValueError(f"the statement at line {min(failures)}{more} cannot be parsed {hint}")


def _statement(dialect: Dialect, tokens: list[Token], text: str) -> exp.Expr | None:
    """A statement that writes may stand behind the start of a procedure or an IF, which is passed over."""
    starts = [0, *(at for at, token in enumerate(tokens) if at and token.token_type in _WRITES)]
    failure = None
    for start in starts[:_MAX_RETRIES]:
        try:
            parsed = dialect.parser().parse(tokens[start:], text)[0]
        except ParseError as error:
            failure = failure or error
            continue
        if parsed and _target(parsed):
            return parsed
        if _is_unread_definition(parsed):
            failure = failure or ParseError("a definition that sqlglot passed over")
    if failure:
        raise failure
    return None


def _is_unread_definition(statement: exp.Expr | None) -> bool:
    is_create = isinstance(statement, exp.Command) and statement.name.upper() == "CREATE"
    return bool(statement and is_create and _DEFINITION.match(statement.text("expression").strip()))


def name_of(table: exp.Table) -> str:
    return ".".join(part.name for part in table.parts).lower()


def _target(statement: exp.Expr) -> exp.Expr | None:
    """What a statement defines, fills or describes."""
    if isinstance(statement, exp.Create | exp.Alter | exp.Comment):
        is_relation = str(statement.args.get("kind")).upper() in ("TABLE", "VIEW", "COLUMN")
        return statement.this if is_relation else None
    if isinstance(statement, exp.Select):
        return statement.args["into"].this if statement.args.get("into") else None
    if isinstance(statement, exp.Update) and (clause := statement.args.get("from_")):
        # T-SQL updates a table by the alias that its FROM gives it.
        tables: Iterator[exp.Table] = clause.find_all(exp.Table)
        for table in tables:
            if table.alias and table.alias.lower() == statement.this.name.lower():
                return table
    return statement.this if isinstance(statement, exp.Insert | exp.Merge | exp.Update) else None


def _record(warehouse: Warehouse, path: str, statement: exp.Expr) -> None:
    target = _target(statement)
    if isinstance(statement, exp.Comment) and isinstance(target, exp.Column):
        if owner := ".".join(part.name for part in target.parts[:-1]):
            warehouse.relation(owner, path).column(target.name).description = statement.expression.name
        return
    table = target.this if isinstance(target, exp.Schema) else target
    if not isinstance(table, exp.Table) or not table.name:
        return
    listed = target.expressions if isinstance(target, exp.Schema) else []
    is_definition = isinstance(statement, exp.Create | exp.Select)
    relation = (warehouse.define if is_definition else warehouse.relation)(name_of(table), path)
    if isinstance(statement, exp.Comment):
        relation.description = statement.expression.name
    elif isinstance(statement, exp.Alter):
        _declare(relation, statement.args.get("actions") or [], warehouse.dialect)
    elif isinstance(statement, exp.Create):
        relation.is_view = statement.kind == "VIEW"
        relation.description = _comment(statement.args.get("properties")) or relation.description
        relation.has_all_columns |= _declare(relation, listed, warehouse.dialect)
    into = tuple(
        column.name.lower() for column in listed if isinstance(column, exp.Identifier | exp.ColumnDef)
    )
    for load in _loads(statement, path, into):
        add_load(warehouse, relation, load)


def _declare(relation: Relation, parts: Iterable[exp.Expr], dialect: str) -> bool:
    definitions = [part for part in parts if isinstance(part, exp.ColumnDef)]
    for definition in definitions:
        column = relation.column(definition.name)
        column.data_type = definition.kind.sql(dialect) if definition.kind else column.data_type
        column.description = _comment(definition) or column.description
    return bool(definitions)


def _comment(part: exp.Expr | None) -> str:
    """A COMMENT clause, or BigQuery's OPTIONS(description = ...)."""
    for found in part.find_all(exp.CommentColumnConstraint, exp.Property) if part else ():
        if isinstance(found, exp.CommentColumnConstraint | exp.SchemaCommentProperty):
            return found.name
        if found.name.lower() == "description":
            return found.text("value")
    return ""


def _loads(statement: exp.Expr, path: str, into: tuple[str, ...]) -> Iterator[Load]:
    query = statement if isinstance(statement, exp.Select) else statement.args.get("expression")
    if isinstance(statement, exp.Merge | exp.Update):
        query = _assignments(statement)
    elif clone := statement.args.get("clone"):
        query = exp.select("*").from_(clone.this.copy())
    if isinstance(query, exp.Query):
        query = query.unnest().copy()
        query.set("into", None)
        if common := query is not statement and statement.args.get("with_"):
            query.set("with_", query.args.get("with_") or common.copy())
        assert isinstance(query, exp.Query)
        yield Load(query, path, into, by_position=isinstance(statement, exp.Insert) and not into)


def _assignments(statement: exp.Merge | exp.Update) -> exp.Select | None:
    """A MERGE or UPDATE as the query that gives each column its new value."""
    clause = statement.args.get("from_")
    origin = statement.args.get("using") or (clause.this if clause else statement.this)
    if origin is statement.this and not (origin.args.get("joins") or statement.find(exp.Select)):
        return None
    pairs = [
        (eq.left, eq.right)
        for update in statement.find_all(exp.Update)
        for eq in update.expressions
        if isinstance(eq, exp.EQ)
    ]
    for insert in statement.find_all(exp.Insert):
        if isinstance(insert.this, exp.Tuple) and isinstance(insert.expression, exp.Tuple):
            pairs += zip(insert.this.expressions, insert.expression.expressions, strict=False)
    values = [exp.alias_(value.copy(), column.name) for column, value in pairs]
    query = exp.select(*values or [exp.Star()]).from_(origin.copy())
    condition = statement.args.get("on") or statement.args.get("where")
    # A bare column there may as well be the target's.
    keys = [key.copy() for key in condition.find_all(exp.Column) if key.table] if condition else []
    return query.where(exp.Tuple(expressions=keys)) if keys else query


def add_load(warehouse: Warehouse, relation: Relation, load: Load) -> None:
    relation.loads.append(load)
    for table in _tables_read(load.query):
        relation.reads.add(warehouse.relation(name_of(table), load.source).name)
    relation.reads.discard(relation.name)


def _tables_read(query: exp.Query) -> list[exp.Table]:
    """Real tables: not common table expressions, and not table functions."""
    for identifier in query.find_all(exp.Identifier):
        identifier.set("this", identifier.name.lower())
    sources = (source for scope in traverse_scope(query) for source in scope.sources.values())
    tables = {id(each): each for each in sources if isinstance(each, exp.Table)}
    return [table for table in tables.values() if isinstance(table.this, exp.Identifier)]
