from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ViewerAssets(BuildHookInterface):
    pass
