"""The settings file. Its keys are the long options' names, and its values become those options' defaults."""

import difflib
from pathlib import Path
from typing import Any

import click

from lattreg_cli.errors import InputError
from lattreg_cli.files import MEGABYTE, read_limited

DEFAULT_FILE = Path("lattreg.yaml")
MAX_CONFIG_BYTES = MEGABYTE
# Each key, with the commands that it sets. Intent and depth are kept from commands where they would surprise.
KEYS = {
    "profile": "apply chart evaluate export lookup",
    "method": "profile",
    "grid": "profile",
    "icc-version": "profile",
    "gray": "profile",
    "source-gamut": "profile",
    "copyright": "profile",
    "bias": "profile",
    "penalty": "profile",
    "select": "profile",
    "printer": "profile",
    "media": "profile",
    "notes": "profile",
    "shop": "profile evaluate compare",
    "strict": "profile",
    "accept": "profile",
    "condition": "profile evaluate compare",
    "illuminant": "profile evaluate compare",
    "uv": "profile evaluate compare",
    "rgb-scale": "profile evaluate compare",
    "max-mean": "profile evaluate",
    "max-p95": "profile evaluate",
    "max-error": "profile evaluate",
    "intent": "apply export lookup",
    "simulate": "apply",
    "bpc": "apply export lookup",
    "depth": "apply",
    "format": "apply",
    "quality": "apply",
    "embed": "apply",
    "size": "apply",
    "dpi": "apply",
    "fill": "apply",
    "suffix": "apply",
    "keep-location": "apply",
    "paper": "chart",
    "instrument": "chart",
}


def load_config(ctx: click.Context, _: click.Parameter, given: Path | None) -> None:
    """Callback of --config: check the file, and make its values the command's defaults."""
    if ctx.resilient_parsing or (given is None and not DEFAULT_FILE.is_file()):
        return
    path = given or DEFAULT_FILE
    options = {flag.removeprefix("--"): option for option in ctx.command.params for flag in option.opts}
    defaults: dict[str, Any] = {}
    for key, (text, line) in _read_entries(path).items():
        if text is None or key not in options or ctx.command.name not in KEYS[key].split():
            continue
        if (key, text.lower()) == ("intent", "picture") and ctx.command.name != "apply":
            continue  # the other commands have no picture to fit to
        option = options[key]
        beside = path.parent / Path(text).expanduser()
        may_be_name = key in ("source-gamut", "illuminant") or (key == "profile" and not beside.suffix)  # such as sRGB
        if beside.is_file() if may_be_name else isinstance(option.type, click.Path):
            text = str(beside)
        values = text.replace(",", " ").split() if key == "accept" else [text]
        try:
            for value in values:
                option.type.convert(value, option, ctx)
        except click.BadParameter as error:
            raise InputError(f"{key}: {error.message}", path, line) from error
        defaults[str(option.name)] = values if option.multiple else text
    ctx.default_map = defaults


def _read_entries(path: Path) -> dict[str, tuple[str | None, int]]:
    """Each key's value, as it would be typed after the flag, and its line."""
    import yaml

    try:
        # Nodes, not objects: they keep line numbers, and aliases are never expanded.
        root = yaml.compose(read_limited(path, MAX_CONFIG_BYTES, "a settings file"), yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", "unreadable text")
        remedy = "save it as UTF-8, with one `key: value` on each line"
        raise InputError(f"is not valid YAML ({problem}); {remedy}", path, mark and mark.line + 1) from error
    if root is None:
        return {}
    if not isinstance(root, yaml.MappingNode):
        raise InputError("holds no settings; write one `key: value` on each line", path, root.start_mark.line + 1)

    entries: dict[str, tuple[str | None, int]] = {}
    for name, value in root.value:
        line = name.start_mark.line + 1
        is_list = name.value == "accept" and isinstance(value, yaml.SequenceNode)
        if is_list and all(isinstance(item, yaml.ScalarNode) for item in value.value):
            value = yaml.ScalarNode("list", " ".join(item.value for item in value.value))
        if not isinstance(name, yaml.ScalarNode) or not isinstance(value, yaml.ScalarNode):
            raise InputError("settings are not nested; write one `key: value` on each line", path, line)
        key = name.value.lower().replace("_", "-")
        if key not in KEYS:
            near = difflib.get_close_matches(key, KEYS, n=1)
            remedy = f"did you mean {near[0]!r}?" if near else f"the settings are {', '.join(KEYS)}"
            raise InputError(f"unknown setting {name.value!r}; {remedy}", path, line)
        if key in entries:
            raise InputError(f"{key} is also set on line {entries[key][1]}; keep one of them", path, line)
        entries[key] = (None if value.tag.endswith(":null") else value.value, line)
    return entries
