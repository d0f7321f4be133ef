"""How programs word their failures, in English and in the languages that shells and libc most often speak."""

import re
from collections.abc import Iterable

# Each is literal phrases between bars: a part of a pattern, or the words for `holds` once it is split.
NO_SUCH_FILE = (
    "No such file or directory|no such file or directory|File not found|Path not found|ENOENT"
    "|cannot find the path specified|cannot find the file specified|Datei oder Verzeichnis nicht gefunden"
    "|No existe el fichero o el directorio|No existe el archivo o el directorio|No existe el fichero o directorio"
    "|No existe el archivo o directorio|Aucun fichier ou dossier de ce type|Aucun fichier ou dossier de ce nom"
    "|Aucun fichier ou répertoire de ce type|Arquivo ou diretório inexistente|Arquivo ou diretório não encontrado"
    "|File o directory non esistente|Bestand of map bestaat niet|Nie ma takiego pliku ani katalogu"
    "|Нет такого файла или каталога|没有那个文件或目录|そのようなファイルやディレクトリはありません"
    "|그런 파일이나 디렉터리가 없습니다"
)
PERMISSION_DENIED = (
    "Permission denied|permission denied|Operation not permitted|EACCES|Keine Berechtigung|Permiso denegado"
    "|Permission non accordée|Permissão negada|Permesso negato|Toegang geweigerd|Brak dostępu|Отказано в доступе"
    "|权限不够|許可がありません|허가 거부"
)
NO_SUCH_COMMAND = (
    "command not found|not found|Kommando nicht gefunden|Befehl nicht gefunden|orden no encontrada"
    "|no se encontró la orden|commande introuvable|comando não encontrado|comando non trovato|opdracht niet gevonden"
    "|nie znaleziono polecenia|команда не найдена|未找到命令|找不到命令|コマンドが見つかりません"
    "|명령어를 찾을 수 없|명령을 찾을 수 없"
)

# The shell's name and line number, which come before what it has to say.
SHELL_SPEAKING = (
    r"(?:\S*/)?-?(?:(?:ba|z|da|k)?sh(?:\.exe)?|\S+\.sh) ?: ?"
    r"(?:[^:\d]{0,8}(?<![A-Za-z.])\d+(?![A-Za-z])[^:\d]{0,3}[:：] ?)?"
)

# A line that holds one of these, in lower case, reports an error.
ERROR_WORDS = (
    "error|fail|fatal|denied|not found|no such|cannot|can't|could not|couldn't|unable|refused|invalid|unknown|missing"
    "|unrecogni|must |not allowed|not permitted|requires |no rule to|no match|conflict|unsupported|disabled"
    "|does not|doesn't|is not |not set|insufficient|timed out|illegal|rejected|forbidden|unauthori"
).split("|")
# These say that something failed, or how to get help, but not what the cause was.
SUMMARY = re.compile(
    r"(?:npm (?:ERR!|error) ?)(?:$|code |errno |A complete log|path |syscall |To see|\s)|(?:\S+: )?warn(?:ing)?\b|hint:"
    r"|make(?:\[\d+\])?: \*\*\* \[|(?:error: )?(?:the )?(?:command|process|build|tool|request|script) (?:execution )?"
    r"(?:failed|exited)(?: with)?(?: exit)?(?: code| status)? ?\d*[.:]?$|usage:|try ['`‘]|see ['`‘]|debug\d?:|\[notice"
    r"|traceback \(|file \"|at |raise |.*(?:job control|terminal process group)|error:?$|e: sub-process"
    r"|fatal: could not read from remote|error: failed to push|get:|ign:"
    r"|debconf:",
    re.IGNORECASE,
)


def holds(text: str, phrases: Iterable[str]) -> list[str]:
    """Those that are in the text. On a long one this is many times faster than a pattern of alternatives."""
    return [phrase for phrase in phrases if phrase in text]
