from nemoguardrails.actions import action


@action(is_system_action=True)
async def hide_names(text):
    if "crash" in text:
        raise RuntimeError("a broken rail")
    return text.replace("Ann", "someone")
