"""How programs word their failures, in English and in the languages that shells and libc most often speak."""

import re

NO_SUCH_FILE = (
    "[Nn]o such file or directory|File not found|Path not found|ENOENT|cannot find the (?:path|file) specified"
    "|Datei oder Verzeichnis nicht gefunden|No existe el (?:fichero|archivo) o (?:el )?directorio"
    "|Aucun fichier ou (?:dossier|répertoire) de ce (?:type|nom)|Arquivo ou diretório (?:inexistente|não encontrado)"
    "|File o directory non esistente|Bestand of map bestaat niet|Nie ma takiego pliku ani katalogu"
    "|Нет такого файла или каталога|没有那个文件或目录|そのようなファイルやディレクトリはありません"
    "|그런 파일이나 디렉터리가 없습니다"
)
PERMISSION_DENIED = (
    "[Pp]ermission denied|Operation not permitted|EACCES|Keine Berechtigung|Permiso denegado|Permission non accordée"
    "|Permissão negada|Permesso negato|Toegang geweigerd|Brak dostępu|Отказано в доступе|权限不够|許可がありません"
    "|허가 거부"
)
NO_SUCH_COMMAND = (
    "(?:command )?not found|(?:Kommando|Befehl) nicht gefunden|orden no encontrada|no se encontró la orden"
    "|commande introuvable|comando não encontrado|comando non trovato|opdracht niet gevonden"
    "|nie znaleziono polecenia|команда не найдена|未找到命令|找不到命令|コマンドが見つかりません"
    "|명령(?:어를|을) 찾을 수 없(?:음|습니다)"
)
# The shell's name and line number, which come before what it has to say.
SHELL_SPEAKING = r"(?:\S*/)?-?(?:(?:ba|z|da|k)?sh(?:\.exe)?|\S+\.sh) ?: ?(?:[^:\d]{0,8}\d+[^:\d]{0,3}[:：] ?)?"

# A line that holds one of these reports an error.
ERROR_WORDS = re.compile(
    "error|fail|fatal|denied|not found|no such|cannot|can't|could not|couldn't|unable|refused|invalid|unknown|missing"
    "|unrecogni|must |not allowed|not permitted|requires |no rule to|no match|conflict|unsupported|disabled|^e: "
    "|does not|doesn't|is not |not set|insufficient|timed out|illegal|rejected|forbidden|unauthori"
)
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
