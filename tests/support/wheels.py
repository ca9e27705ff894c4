"""Wheels in a folder that pip can use as its index."""

import zipfile


def write_wheel(folder, name, version, files, tag="py3-none-any"):
    folder.mkdir(exist_ok=True)
    path, info = folder / f"{name}-{version}-{tag}.whl", f"{name}-{version}.dist-info"
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        wheel.writestr(f"{info}/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n")
        for member, content in files.items():
            wheel.writestr(member, content)
    return path


def only_index(folder):
    return {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(folder)}
