"""A support loop: think, call a tool, and think again."""

from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import interrupt


@tool
def refund(order: str) -> str:
    """Pay an order back."""
    return f"Refunded {order}" if interrupt(f"Refund {order}?") else "Declined"


def think(state: MessagesState) -> MessagesState:
    """Decide what to do next."""
    return state


builder = StateGraph(MessagesState)
builder.add_node("think", think)
builder.add_node("tools", ToolNode([refund]))
builder.add_edge(START, "think")
builder.add_conditional_edges("think", tools_condition)
builder.add_edge("tools", "think")
graph = builder.compile().with_config(recursion_limit=12)
