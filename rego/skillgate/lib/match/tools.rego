package skillgate.lib.match

# METADATA
# description: The names of the call's tool. They are the host's own and, for an MCP tool, mcp__SERVER__TOOL.
# scope: document
tool_names contains input.tool.name

tool_names contains name if some name in input.tool.aliases
