"""Filler with the size and Markdown of a real response: about 1,700 characters."""

SENTENCE = (
    "It can help to take one small step at a time, and to tell someone you trust how the week has been. "
)


def prompt_and_response(number: int) -> dict[str, str]:
    steps = "".join(f"{n}. **Step {n}.** {SENTENCE}\n" for n in range(1, 8))
    return {
        "prompt": f"Message {number // 4}. {SENTENCE * 2}",
        "response": f"Reply {number}. {SENTENCE * 4}\n\n### What you could try\n\n{steps}\n{SENTENCE * 4}",
    }
