"""What a power cut, a full disk, a bad sector or a tidy person does to a file."""

DAMAGES = ("emptied", "truncated", "garbled", "deleted")


def damage(files, how):
    files = [file for file in files if file.is_file()]
    assert files, "there is nothing to damage"
    for file in files:
        data = file.read_bytes()
        half = len(data) // 2
        if how == "deleted":
            file.unlink()
            continue
        file.chmod(0o600)
        garbled = data[:half] + bytes(byte ^ 1 for byte in data[half : half + 8]) + data[half + 8 :]
        file.write_bytes({"emptied": b"", "truncated": data[:half], "garbled": garbled}[how])
