"""Options that several commands share."""

import click

from lattreg_cli.cli.arguments import UserPath
from lattreg_cli.cli.config import load_config

# Not checked by click: a missing file is bad input (exit 1), not bad usage (exit 2).
PATH = UserPath()

config_option = click.option(
    "--config",
    type=PATH,
    is_eager=True,
    expose_value=False,
    callback=load_config,
    help="Settings file.  [default: ./lattreg.yaml]",
)
force_option = click.option("--force", is_flag=True, help="Replace an output file that would otherwise be kept.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
profile_option = click.option(
    "-p",
    "--profile",
    "profile_path",
    type=PATH,
    envvar="LATTREG_PROFILE",
    help="Printer profile.  [default: LATTREG_PROFILE, the settings file's, or the only one in this folder]",
)
