"""The file that carries a new station's login and the site's key to it, under a passphrase."""

import json
from pathlib import Path

from enrollment_db.errors import InvalidInput, WrongPassphrase
from enrollment_db.store.login import Login
from enrollment_db.support import passphrases

MAGIC = b"RetinaID invitation 1\n"
MAX_BYTES = 1 << 20
"""Far more than an invitation, so that a wrongly chosen file is not read whole."""


def sealed_invitation(login: Login, passphrase: str) -> bytes:
    salt = passphrases.new_salt()
    token = passphrases.cipher(passphrase, salt).encrypt(json.dumps(vars(login)).encode())
    return b"%s%s\n%s\n" % (MAGIC, salt.hex().encode(), token)


def read_invitation(file: Path, passphrase: str) -> Login:
    """It is plain text, so it survives mail and a change of line endings."""
    from cryptography.fernet import InvalidToken

    try:
        with file.open("rb") as stream:
            magic, salt, token = stream.read(MAX_BYTES).strip().splitlines()
        if not magic.endswith(MAGIC.strip()):
            raise ValueError(magic)
        return Login(
            **json.loads(passphrases.cipher(passphrase, bytes.fromhex(salt.decode())).decrypt(token))
        )
    except InvalidToken as error:
        raise WrongPassphrase(f"That is not the passphrase of {file}, or the file is damaged.") from error
    except ValueError as error:
        raise InvalidInput(f"{file} is not an invitation. Make one with `retinaid site invite`.") from error
    except OSError as error:
        raise InvalidInput(f"{file} cannot be opened: {error.strerror}.") from error
