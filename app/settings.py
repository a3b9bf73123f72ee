"""What an operator can set, each as an environment variable: `slots` is LINKCAST_SLOTS."""

from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict

PREFIX = "LINKCAST_"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    data_dir: Path = Field(default_factory=lambda: user_data_path("linkcast"))
    slots: int = Field(1, ge=1)
    readers: int = Field(2, ge=1)
    max_body_mb: int = Field(100, ge=1)
    max_read_seconds: float = Field(300, gt=0)
    max_job_seconds: float = Field(24 * 3600, gt=0)
    max_job_memory_mb: int | None = Field(None, ge=1)
    lease_seconds: float = Field(60, ge=2)

    def as_environment(self) -> dict[str, str]:
        """The variables that give another process these same settings."""
        values = self.model_dump(exclude_none=True)
        return {PREFIX + name.upper(): str(value) for name, value in values.items()}
